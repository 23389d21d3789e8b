package stats

import "math"

const (
	// minSpreadItems is the fewest values whose spread says anything.
	minSpreadItems = 10
	// deviationsPerMAD turns a median absolute deviation into a normal distribution's standard deviation.
	deviationsPerMAD = 1.4826
)

// Spread is how much positive values ordinarily differ, taking them to be log-normal. Up to half may be outliers.
type Spread struct {
	count int
	// sigma is the standard deviation of their logarithms.
	sigma float64
}

// SpreadOf skips values that are NaN or not positive. Of too few values it is no spread at all.
func SpreadOf[T any](items []T, value func(T) float64) Spread {
	logs := make([]float64, 0, len(items))
	for _, item := range items {
		if v := value(item); v > 0 && !math.IsInf(v, 1) {
			logs = append(logs, math.Log(v))
		}
	}
	if len(logs) < minSpreadItems {
		return Spread{}
	}

	median := Median(logs, func(v float64) float64 { return v })
	deviation := Median(logs, func(v float64) float64 { return math.Abs(v - median) })
	// The estimate is itself uncertain, and more so from few values.
	allowance := 1 + 2/math.Sqrt(float64(len(logs)))
	return Spread{count: len(logs), sigma: deviationsPerMAD * deviation * allowance}
}

// Ratio is the multiple of the median that one value passes with that chance.
func (s Spread) Ratio(chance float64) float64 {
	return math.Exp(s.sigma * math.Sqrt2 * math.Erfinv(1-2*chance))
}

// Limit is the multiple of the median that not even the greatest of the values is expected to reach. The more there
// are, the further the greatest lies out by luck alone.
func (s Spread) Limit() float64 {
	// No spread makes twenty times the median ordinary.
	const chanceOfAny, most = 0.002, 20
	return min(s.Ratio(chanceOfAny/float64(max(s.count, 1))), most)
}

// Estimate is a value with its standard error.
type Estimate struct{ Value, Error float64 }

// Slope fits a line by least squares. Its error is infinite where the points do not determine one.
func Slope(xs, ys []float64) Estimate {
	n := float64(len(xs))
	same := func(v float64) float64 { return v }
	meanX, meanY := Sum(xs, same)/n, Sum(ys, same)/n
	var xx, xy, yy float64
	for i := range xs {
		dx, dy := xs[i]-meanX, ys[i]-meanY
		xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
	}
	if len(xs) < 4 || xx < 1e-9 {
		return Estimate{Error: math.Inf(1)}
	}
	return Estimate{Value: xy / xx, Error: math.Sqrt(max(yy-xy*xy/xx, 0) / (n - 2) / xx)}
}

// With weighs two independent estimates by their precision.
func (e Estimate) With(other Estimate) Estimate {
	const leastError = 1e-3
	own, others := math.Pow(max(e.Error, leastError), -2), math.Pow(max(other.Error, leastError), -2)
	return Estimate{Value: (own*e.Value + others*other.Value) / (own + others), Error: 1 / math.Sqrt(own+others)}
}
