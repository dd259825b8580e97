package modelcalls

import (
	"net/http"
	"testing"
)

func TestRefusalsThatACompactionCanMend(t *testing.T) {
	for words, want := range map[string]bool{
		"prompt is too long: 210000 tokens > 200000 maximum":                          true,
		"input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000": true,
		"Input tokens exceed the configured limit of 272000 tokens.":                  true,
		"too many total text bytes: 9000001 > 9000000":                                true,
		"Exceeded maximum number of images (50) allowed in the request.":              true,
		"too many images and documents: 27 + 0 > 20":                                  true,
		"A maximum of 100 PDF pages may be provided.":                                 true,
		"Total image size is 51.2MB, which exceeds the allowed limit of 50MB.":        true,
		"max_tokens: 64000 > 32000, which is the maximum number of output tokens":     false,
		"The image data you provided does not represent a valid image.":               false,
		"Too many tokens, please wait before trying again.":                           false,
	} {
		refused := &Refusal{Status: http.StatusBadRequest, Words: words}
		if got := refused.TooLarge(); got != want {
			t.Errorf("%q is too large: got %v, want %v", words, got, want)
		}
	}
}
