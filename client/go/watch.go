package croupier

import (
	"context"
	"io"
	"iter"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// WatchTable yields each of a table's events once, in order, until the table is deleted.
//
// It resumes after a broken connection or a restart, for as long as the context lasts. An error is
// the last thing that it yields. Leaving the loop closes the stream.
func (c *Client) WatchTable(ctx context.Context, request *WatchEventsRequest) iter.Seq2[*Event, error] {
	return follow(ctx, c, c.WatchEvents, request, func(request *WatchEventsRequest, reply *WatchEventsResponse) []*Event {
		for _, event := range reply.Events {
			request.After = event.Number
		}
		return reply.Events
	})
}

// WatchGame yields each of a game's events once, in order, until the game is deleted. It resumes
// and ends as [Client.WatchTable] does.
func (c *Client) WatchGame(ctx context.Context, request *WatchGameEventsRequest) iter.Seq2[*GameEvent, error] {
	return follow(ctx, c, c.WatchGameEvents, request, func(request *WatchGameEventsRequest, reply *WatchGameEventsResponse) []*GameEvent {
		for _, event := range reply.Events {
			request.After = event.Number
		}
		return reply.Events
	})
}

// Feed yields each entry of the feed once, in order. It resumes as [Client.WatchTable] does. To
// carry on in another process, save each entry's cursor together with what you did about it.
func (c *Client) Feed(ctx context.Context, request *WatchFeedRequest) iter.Seq2[*FeedEntry, error] {
	return follow(ctx, c, c.WatchFeed, request, func(request *WatchFeedRequest, reply *WatchFeedResponse) []*FeedEntry {
		request.After = reply.Cursor // This cursor also skips the entries that were filtered out.
		return reply.Entries
	})
}

// follow opens a stream again whenever it breaks. The function advance returns a reply's items, and
// points the request past them.
func follow[Request proto.Message, Reply, Item any](
	ctx context.Context,
	client *Client,
	open func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Reply], error),
	first Request,
	advance func(Request, *Reply) []*Item,
) iter.Seq2[*Item, error] {
	return func(yield func(*Item, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		request := proto.CloneOf(first)
		var pauses pauses
		for {
			hasReplied := false
			stream, err := open(ctx, request)
			for err == nil {
				var reply *Reply
				if reply, err = stream.Recv(); err != nil {
					break
				}
				hasReplied, pauses.last = true, 0
				for _, item := range advance(request, reply) {
					if !yield(item, nil) {
						return
					}
				}
			}
			if err == io.EOF {
				return
			}
			// A stream that was busy before its first reply has already waited for the server.
			failure := err.(*Error)
			if !failure.isOutage() && !(failure.isBusy() && hasReplied) || !pauses.wait(ctx) {
				yield(nil, failure)
				return
			}
			if ctx.Err() == nil {
				client.conn.onResume(failure)
			}
		}
	}
}
