require "active_record"
require "sidekiq"

ActiveRecord::Base.establish_connection(adapter: "postgresql", database: "postgres", user: "postgres")

class ReceiptJob
  include Sidekiq::Job

  def perform(id)
    outcome = Order.exists?(id) ? "found" : "missed"
    Sidekiq.redis { |redis| redis.rpush("outcomes", outcome) }
  end
end

class EchoJob
  include Sidekiq::Job

  def perform = Sidekiq.redis { |redis| redis.rpush("echoes", "here") }
end

class Order < ActiveRecord::Base
  after_create { ReceiptJob.perform_async(id) } # expect: LRT401
end
