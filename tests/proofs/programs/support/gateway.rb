# A payment gateway that is down for its first two calls, and writes down each one.
module Gateway
  CALLS = "calls.log"

  def self.charge(order_id)
    File.write(CALLS, "#{order_id}\n", mode: "a")
    raise Errno::ECONNREFUSED, "the gateway is down" if File.readlines(CALLS).size <= 2

    "receipt"
  end
end
