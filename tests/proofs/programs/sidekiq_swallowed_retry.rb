require "sidekiq"
require_relative "gateway"

class ChargeJob
  include Sidekiq::Job

  def perform(order_id)
    Gateway.charge(order_id)
  rescue => e # expect: LRT101
    logger.error("could not charge order #{order_id}: #{e.message}")
  end
end
