class RouteTable
  def initialize
    @mutex = Mutex.new
    @routes = %w[north south]
  end

  def cursor
    Fiber.new do
      @mutex.synchronize do
        @routes.each { |route| Fiber.yield(route) } # expect: LRT302
      end
    end
  end

  def add(route)
    @mutex.synchronize { @routes << route }
  end
end

table = RouteTable.new
cursor = table.cursor
cursor.resume
puts "waiting"
puts "added" if Thread.new { table.add("east") }.join(3600)
