package worktree

import (
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/platform/bom"
)

var (
	// Over HTTP the user's name may be the token. Other schemes need theirs.
	httpUser     = regexp.MustCompile(`(?i)(https?://)[^/\s]*@`)
	urlPassword  = regexp.MustCompile(`(://[^/\s:@]*):[^/\s]*@`)
	proxyUser    = regexp.MustCompile(`(?i)^(\s*proxy\s*=\s*"?)[^/\s]*@`)
	sectionStart = regexp.MustCompile(`^\s*\[\s*([\w-]+)(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]`)
	secretKey    = regexp.MustCompile(`(?i)^[\s#;]*(extraheader|cookiefile|[\w-]*(pass|password|passwd|token|secret|apikey|api-key))\s*=`)
)

func cleanURLs(text string) string {
	return urlPassword.ReplaceAllString(httpUser.ReplaceAllString(text, "$1"), "$1@")
}

// cleanConfig removes from a git config the users and passwords in URLs, all
// that is under [credential], and the keys that hold secrets. Other lines stay as they are.
func cleanConfig(text string) string {
	var cleaned strings.Builder
	var section, line string
	for part := range strings.Lines(text) {
		// An odd number of backslashes continues a line.
		content := strings.TrimRight(part, "\r\n")
		backslashes := len(content) - len(strings.TrimRight(content, `\`))
		line += part
		if backslashes%2 == 0 {
			section = cleanLine(&cleaned, section, line)
			line = ""
		}
	}
	cleanLine(&cleaned, section, line)
	return cleaned.String()
}

var joinLines = strings.NewReplacer("\\\r\n", "", "\\\n", "")

// cleanLine writes what is safe of one logical line, and returns the section that follows it.
func cleanLine(out *strings.Builder, section, line string) string {
	joined := bom.StripUTF8(joinLines.Replace(line))
	header := ""
	setting := joined
	if match := sectionStart.FindStringSubmatch(joined); match != nil {
		header = match[0]
		section = match[1]
		setting = joined[len(match[0]):]
	}
	if strings.TrimSpace(setting) != "" && (strings.EqualFold(section, "credential") || secretKey.MatchString(setting)) {
		setting = ""
		if header != "" {
			setting = "\n"
		}
	}
	if safe := cleanURLs(header + proxyUser.ReplaceAllString(setting, "$1")); safe != joined {
		line = safe
	}
	out.WriteString(line)
	return section
}
