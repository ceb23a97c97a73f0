# Has a Sidekiq worker run the program's job, and prints how it ended.
require "sidekiq/api"
require "./program"

ChargeJob.perform_async(7)
IO.popen(%w[sidekiq --require ./program.rb --concurrency 1]).each_line do |line|
  warn line
  case line
  when /INFO: done$/
    break puts("succeeded")
  when /INFO: fail$/
    retries = Sidekiq::RetrySet.new.to_a
    break puts("failed") if retries.empty?

    # Sidekiq has scheduled the retry; only its wait of 15 seconds or more is skipped.
    retries.each(&:add_to_queue)
  end
end
