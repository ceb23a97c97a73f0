require "timeout"

def flush(exporter)
  Thread.handle_interrupt(Object => :never) do
    puts "waiting"
    Timeout.timeout(0.5) { exporter.finish } # expect: LRT204
  end
rescue Timeout::Error
  puts "timed out"
end

class StuckExporter
  def finish = sleep(3600)
end

flush(StuckExporter.new)
