# Creates an order while a Sidekiq worker keeps up, and prints whether its job found the row.
require "./program"

# The worker runs one job at a time and in order, so this sees out all that were sent.
def drain
  EchoJob.perform_async
  Sidekiq.redis { |redis| redis.blpop("echoes") }
end

ActiveRecord::Base.connection.create_table(:orders)
spawn(*%w[sidekiq --require ./program.rb --concurrency 1], out: :err)
Order.transaction do
  Order.create!
  drain
end
drain
puts Sidekiq.redis { |redis| redis.lrange("outcomes", 0, -1) }.join(" ")
