require "logger"
require "active_job"
require_relative "gateway"

ActiveJob::Base.logger = Logger.new(nil)
ActiveJob::Base.queue_adapter = :test
ActiveJob::Base.queue_adapter.perform_enqueued_jobs = true
ActiveJob::Base.queue_adapter.perform_enqueued_at_jobs = true

class ChargeJob < ActiveJob::Base
  retry_on StandardError, attempts: 2
  retry_on Errno::ECONNREFUSED, attempts: 5

  def perform(order_id)
    puts Gateway.charge(order_id)
  end
end

begin
  ChargeJob.perform_later(7)
rescue Errno::ECONNREFUSED
  puts "gave up"
end
