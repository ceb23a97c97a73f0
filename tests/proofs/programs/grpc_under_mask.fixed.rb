require_relative "ledger_services_pb"

def post(entry)
  ledger = Ledger::Stub.new(ENV.fetch("LEDGER"), :this_channel_is_insecure)
  Thread.handle_interrupt(SignalException => :never) do
    ledger.post(entry, deadline: Time.now + 2)
  end
rescue GRPC::BadStatus => e
  warn "the ledger did not answer: #{e.message}"
end

# Without a second thread, Ruby would miss the signal during a gRPC call even with no mask.
Thread.new { loop { sleep 0.1 } }
loop { post(Google::Protobuf::Empty.new) }
