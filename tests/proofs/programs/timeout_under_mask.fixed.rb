require "timeout"

def flush(exporter)
  puts "waiting"
  Timeout.timeout(0.5) { exporter.finish }
rescue Timeout::Error
  puts "timed out"
end

class StuckExporter
  def finish = sleep(3600)
end

flush(StuckExporter.new)
