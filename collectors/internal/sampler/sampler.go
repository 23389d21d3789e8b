// Package sampler reads host samples from `diag node`.
package sampler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"diag/collectors/internal/transport"
	"diag/internal/node/wire"
	"diag/job"
)

// minOffsetMS is the least difference between clocks that is not the request's own delay.
const minOffsetMS = 1000

// Read returns the samples of each host that has any in the window, and one of the failures. All times are by the clock
// of the host so named or, if that has no sampler, of this machine. A sampler must first answer within reach.
func Read(ctx context.Context, samplers map[string]*transport.Service, clock string, fromMS, toMS int64, reach time.Duration) (map[string]job.Host, error) {
	var mu sync.Mutex
	var asked errgroup.Group
	offsets := map[string]int64{}
	reaching, cancel := context.WithTimeout(transport.Once(ctx), reach)
	defer cancel()
	for name, service := range samplers {
		asked.Go(func() error {
			offset, err := offsetMS(reaching, service)
			if errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("diag node at %s did not answer within %v; --node-port 0 skips it", service.Address(), reach)
			}
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				offsets[name] = offset
			}
			return err
		})
	}
	_ = asked.Wait() // the group keeps its first error for the second wait
	hosts := map[string]job.Host{}
	for name, offset := range offsets {
		asked.Go(func() error {
			ahead := offset - offsets[clock]
			samples, err := window(ctx, samplers[name], max(fromMS, toMS-wire.MaxWindow.Milliseconds())+ahead, toMS+ahead)
			if err != nil || len(samples.Intervals) == 0 {
				return cmp.Or(err, fmt.Errorf("diag node at %s has no samples of that time", samplers[name].Address()))
			}
			for i := range samples.Intervals {
				samples.Intervals[i].FromMS -= ahead
				samples.Intervals[i].ToMS -= ahead
			}
			mu.Lock()
			defer mu.Unlock()
			hosts[name] = samples.Host()
			return nil
		})
	}
	return hosts, asked.Wait()
}

// offsetMS is how far the sampler's clock is ahead of this machine's.
func offsetMS(ctx context.Context, service *transport.Service) (int64, error) {
	samples, err := window(ctx, service, 1, 2)
	if offset := samples.NowMS - time.Now().UnixMilli(); err == nil && samples.NowMS > 0 && max(offset, -offset) >= minOffsetMS {
		return offset, nil
	}
	return 0, err
}

func window(ctx context.Context, service *transport.Service, fromMS, toMS int64) (samples wire.Samples, err error) {
	query := url.Values{"from_ms": {strconv.FormatInt(fromMS, 10)}, "to_ms": {strconv.FormatInt(toMS, 10)}}
	err = service.JSON(ctx, wire.SamplesPath, query, "samples", &samples)
	return samples, err
}
