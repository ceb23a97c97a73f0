require "sidekiq"
require_relative "gateway"

Sidekiq.default_worker_options = { "retry" => false }

class ChargeJob
  include Sidekiq::Job

  def perform(order_id)
    Gateway.charge(order_id)
  end
end
