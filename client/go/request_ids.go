package croupier

import (
	"crypto/rand"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// withRequestIDs returns the request to send, in which each change has an id. That is a copy if it
// needs any, since an id left in the caller's message would make its next use a silent replay.
func withRequestIDs(request proto.Message) proto.Message {
	if !request.ProtoReflect().IsValid() {
		return request
	}
	if batch, ok := request.(*RunCommandsRequest); ok {
		batch = proto.CloneOf(batch)
		for _, command := range batch.Commands {
			command.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
				if field.Message() != nil && lacksID(value.Message().Interface()) {
					giveID(value.Message())
				}
				return true
			})
		}
		return batch
	}
	if lacksID(request) {
		request = proto.Clone(request)
		giveID(request.ProtoReflect())
	}
	return request
}

// change is any request that takes a request id.
type change interface{ GetRequestId() string }

func lacksID(request proto.Message) bool {
	change, ok := request.(change)
	return ok && change.GetRequestId() == ""
}

func giveID(request protoreflect.Message) {
	request.Set(request.Descriptor().Fields().ByName("request_id"), protoreflect.ValueOfString(rand.Text()))
}
