# A stub in the shape that protoc generates, with empty messages.
require "google/protobuf/empty_pb"
require "grpc"

module Ledger
  class Service
    include GRPC::GenericService

    self.marshal_class_method = :encode
    self.unmarshal_class_method = :decode
    self.service_name = "ledger.Ledger"

    rpc :Post, Google::Protobuf::Empty, Google::Protobuf::Empty
  end

  Stub = Service.rpc_stub_class
end
