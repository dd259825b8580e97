package yamlproto

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// The units of a size.
const (
	KiB = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// maxSeconds, a hundred years, keeps every duration within time.Duration.
const maxSeconds = 100 * 365 * 24 * 3600

var (
	quantity    = regexp.MustCompile(`^\+?([0-9][0-9_]*(?:\.[0-9]*)?(?:e[+-]?[0-9]+)?|\.[0-9]+)\s*([a-z]*)$`)
	curlyQuoted = regexp.MustCompile(`^[“‘].*[”’]$`)
	// As for Docker, every size unit is a power of 1024.
	sizeUnit = regexp.MustCompile(`^(?:([kmgt])i?)?b?$`)
)

// parseScalar reads text as the field's type.
func (d *Dialect) parseScalar(text string, field protoreflect.FieldDescriptor) (protoreflect.Value, error) {
	switch field.Kind() {
	case protoreflect.StringKind:
		return d.parseString(text, field)
	case protoreflect.BoolKind:
		return parseBool(text)
	default:
		return d.parseNumber(text, field)
	}
}

func (d *Dialect) parseString(text string, field protoreflect.FieldDescriptor) (protoreflect.Value, error) {
	if strings.ContainsRune(text, 0) {
		return protoreflect.Value{}, errors.New("holds a NUL character: remove it")
	}
	// Data, such as variables and arguments, is kept as written.
	inMap := field.ContainingMessage().IsMapEntry()
	if !inMap && !field.IsList() && !slices.Contains(d.Verbatim, field.Name()) {
		text = strings.TrimSpace(text)
	}
	isProse := slices.Contains(d.Prose, field.Name()) || strings.HasSuffix(string(field.Name()), "_prompt")
	if !isProse && !inMap && curlyQuoted.MatchString(text) {
		return protoreflect.Value{}, errors.New("curly quotes would be part of the value: use straight ones")
	}
	return protoreflect.ValueOfString(text), nil
}

func parseBool(text string) (protoreflect.Value, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return protoreflect.ValueOfBool(true), nil
	case "false", "no", "off", "0":
		return protoreflect.ValueOfBool(false), nil
	}
	return protoreflect.Value{}, fmt.Errorf("%q is not a switch: write true or false", text)
}

// parseNumber takes units if the field's name ends in _bytes or _seconds, or if it counts tokens or dollars.
func (d *Dialect) parseNumber(text string, field protoreflect.FieldDescriptor) (protoreflect.Value, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	parse, example := parseCount, "a number of 0 or more, such as 32 or 1.5, with no commas"
	switch name := string(field.Name()); {
	case strings.HasSuffix(name, "_bytes"):
		parse, example = parseSize, "a size such as 512MiB or 2GiB"
	case strings.HasSuffix(name, "_seconds"):
		parse, example = parseSeconds, "seconds, such as 300, or a duration such as 5m or 7d"
	case strings.Contains(name, "tokens"):
		parse, example = parseTokens, "a number such as 200000, 200k or 1.5M, with no commas"
	case slices.Contains(d.Dollars, field.Name()):
		parse, example = parseDollars, "dollars, such as 20 or $0.50, with no commas"
	}
	number, ok := parse(word)
	switch {
	case !ok:
		return protoreflect.Value{}, fmt.Errorf("cannot use %q: write %s", text, example)
	case field.Kind() == protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(number), nil
	case number != math.Trunc(number):
		return protoreflect.Value{}, fmt.Errorf("cannot use %q: write a whole number", text)
	case field.Kind() == protoreflect.Int32Kind && number <= math.MaxInt32:
		return protoreflect.ValueOfInt32(int32(number)), nil
	case field.Kind() == protoreflect.Int64Kind && number <= 1<<53:
		return protoreflect.ValueOfInt64(int64(number)), nil
	}
	return protoreflect.Value{}, fmt.Errorf("%q is too large: write a smaller number", text)
}

func splitQuantity(word string) (number float64, unit string, ok bool) {
	match := quantity.FindStringSubmatch(word)
	if match == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(match[1], "_", ""), 64)
	return number, match[2], err == nil
}

func parseCount(word string) (float64, bool) {
	number, unit, ok := splitQuantity(word)
	return number, ok && unit == ""
}

// parseTokens takes thousands, millions and billions. Unlike those of a size, they are powers of 1000.
func parseTokens(word string) (float64, bool) {
	number, unit, ok := splitQuantity(word)
	if unit == "" {
		return number, ok
	}
	factor, known := map[string]float64{"k": 1e3, "m": 1e6, "b": 1e9}[unit]
	return math.Round(number * factor), ok && known
}

func parseDollars(word string) (float64, bool) {
	return parseCount(strings.TrimPrefix(word, "$"))
}

func parseSize(word string) (float64, bool) {
	number, unit, ok := splitQuantity(word)
	match := sizeUnit.FindStringSubmatch(unit)
	if !ok || match == nil {
		return 0, false
	}
	// An empty prefix is found at index 0, and so means bytes.
	power := strings.Index("bkmgt", match[1])
	return math.Round(number * math.Pow(1024, float64(power))), true
}

func parseSeconds(word string) (float64, bool) {
	number, unit, ok := splitQuantity(word)
	switch {
	case ok && unit == "":
	case ok && unit == "d":
		number *= 24 * 3600
	default:
		duration, err := time.ParseDuration(strings.ReplaceAll(word, " ", ""))
		number = duration.Seconds()
		ok = err == nil && duration >= 0
	}
	return number, ok && number <= maxSeconds
}

// FormatBytes writes a size as the config file would.
func FormatBytes(size int64) string {
	value, unit := float64(size), "B"
	for _, next := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value < 1024 {
			break
		}
		value /= 1024
		unit = next
	}
	return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64) + unit
}
