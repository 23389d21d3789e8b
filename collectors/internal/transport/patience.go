package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

var errSilent = errors.New("the server went silent")

// patience ends a request when the server is silent for too long. A limit on the whole would end long, healthy downloads.
type patience struct {
	*pools
	limit time.Duration
}

func (p patience) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(p.limit, func() { cancel(errSilent) })
	reply, err := p.pools.RoundTrip(request.WithContext(ctx))
	if err != nil {
		timer.Stop()
		cancel(err)
		return nil, context.Cause(ctx)
	}
	reply.Body = &watchedBody{reply.Body, timer, p.limit, cancel}
	return reply, nil
}

type watchedBody struct {
	io.ReadCloser
	timer  *time.Timer
	limit  time.Duration
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	b.timer.Stop()
	return b.ReadCloser.Close()
}
