require_relative "gateway"

class Till
  def initialize
    @mutex = Mutex.new
  end

  def charge(order_id)
    @mutex.lock # expect: LRT305
    Gateway.charge(order_id)
    @mutex.unlock
  end

  def close
    @mutex.synchronize { puts "acquired" }
  end
end

till = Till.new
begin
  till.charge(7)
rescue Errno::ECONNREFUSED
  puts "waiting"
end
Thread.new { till.close }.join(3600)
