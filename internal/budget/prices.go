package budget

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// maxCallMicrodollars keeps sums far from an overflow, whatever counts a vendor reports.
const maxCallMicrodollars = 1e12

// rates are dollars for a million tokens, which is also millionths of a dollar for one.
type rates struct{ input, output, cacheRead, cacheWrite float64 }

// ratesFor returns what a call costs that names these models. The vendor could go by any
// of them, so it gets the highest of their prices. A call that names none, such as a search,
// gets the highest of all. known is false if a price is missing.
func ratesFor(entry *configv1.Model, models []string) (highest rates, known bool) {
	var prices []*configv1.Price
	for _, model := range models {
		prices = append(prices, priceOf(entry, model))
	}
	if len(models) == 0 {
		prices = slices.Collect(maps.Values(entry.GetPrices()))
	}
	for _, price := range prices {
		highest.input = max(highest.input, price.GetInput())
		highest.output = max(highest.output, price.GetOutput())
		highest.cacheRead = max(highest.cacheRead, price.GetCacheRead())
		highest.cacheWrite = max(highest.cacheWrite, price.GetCacheWrite())
	}
	return highest, len(prices) > 0 && !slices.Contains(prices, nil)
}

// priceOf returns nil if no pattern matches. Of several it takes the one with the most
// characters other than stars. The model's own name comes before them all.
func priceOf(entry *configv1.Model, model string) (price *configv1.Price) {
	if exact := entry.GetPrices()[strings.ToLower(model)]; exact != nil {
		return exact
	}
	longest := -1
	for _, pattern := range slices.Sorted(maps.Keys(entry.GetPrices())) {
		length := len(pattern) - strings.Count(pattern, "*")
		if length > longest && harnesses.ModelAllowed(model, []string{pattern}) {
			longest = length
			price = entry.GetPrices()[pattern]
		}
	}
	return price
}

// amount is what the ledger adds up.
type amount struct{ tokens, microdollars int64 }

func (r rates) amountOf(usage *apiv1.Usage) amount {
	cost := float64(usage.GetInputTokens())*r.input + float64(usage.GetOutputTokens())*r.output +
		float64(usage.GetCacheReadTokens())*r.cacheRead + float64(usage.GetCacheWriteTokens())*r.cacheWrite
	return amount{
		tokens:       usage.GetInputTokens() + usage.GetOutputTokens() + usage.GetCacheReadTokens() + usage.GetCacheWriteTokens(),
		microdollars: int64(min(math.Round(cost), maxCallMicrodollars)),
	}
}
