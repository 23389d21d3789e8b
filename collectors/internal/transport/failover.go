package transport

import (
	"context"
	"io"
	"slices"
	"time"
)

const failoverPause = 500 * time.Millisecond

// failOver finds the active server. While there is only a standby, a failover may be under way, so it waits for as long
// as a server may be silent. All requests share that wait, and once it is over they fail at once.
func (s *Service) failOver(ctx context.Context, r request, use func(io.ReadCloser) error) error {
	for {
		err := s.askEach(ctx, r, use)
		if !Is(err, Standby) {
			s.leaderless.Store(nil)
			return err
		}
		s.leaderless.CompareAndSwap(nil, new(time.Now()))
		since := s.leaderless.Load()
		if len(s.bases) == 1 || ctx.Value(once{}) != nil || since != nil && time.Since(*since) > s.client.options.Timeout {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(failoverPause):
		}
	}
}

// askEach tries each address, from the one that answered last, until one is up and active.
func (s *Service) askEach(ctx context.Context, r request, use func(io.ReadCloser) error) error {
	worst := &Error{Kind: Unconfigured, service: s}
	first := int(s.active.Load())
	for n := range s.bases {
		i := (first + n) % len(s.bases)
		err := s.ask(ctx, s.bases[i], r, use)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			s.active.Store(int32(i))
			return nil
		}
		failure := classify(err)
		failure.service, failure.address = s, s.bases[i]
		if failure.hop != "" || !slices.Contains([]Kind{Down, Standby, Silent, Unauthenticated, Insecure}, failure.Kind) {
			s.active.Store(int32(i))
			return failure
		}
		if failure.Kind > worst.Kind {
			worst = failure
		}
	}
	return worst
}
