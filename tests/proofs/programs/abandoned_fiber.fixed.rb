class RouteTable
  def initialize
    @mutex = Mutex.new
    @routes = %w[north south]
  end

  def cursor
    Fiber.new do
      snapshot = @mutex.synchronize { @routes.dup }
      snapshot.each { |route| Fiber.yield(route) }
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
