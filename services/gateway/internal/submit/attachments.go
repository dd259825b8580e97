package submit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/platform/truncate"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const (
	maxAttachments = 16
	// maxStemBytes leaves room in a file name for a number and an extension.
	maxStemBytes      = 200
	maxExtensionBytes = 16
)

var (
	recordingExtensions = strings.Fields(".aac .aiff .avi .flac .m4a .m4v .mkv .mov .mp3 .mp4 .mpeg .mpg .oga .ogg .ogv .opus .wav .webm .wma .wmv")
	// extensions complete the name of a file that came without one.
	extensions = map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp", "application/pdf": ".pdf"}
)

// acceptAttachments checks a request's files, and returns how the run lists them and their bytes.
func acceptAttachments(files []*apiv1.Attachment, limit int64) (listed []*apiv1.Attachment, data [][]byte, err error) {
	if len(files) > maxAttachments {
		return nil, nil, failure.New(failure.InvalidArgument, "a run takes at most %d attachments, not %d: send fewer, or put them in one archive", maxAttachments, len(files))
	}
	var total int64
	taken := map[string]bool{}
	for _, file := range files {
		name := distinctName(safeName(file), taken)
		if isRecording(name, file) {
			return nil, nil, failure.New(failure.InvalidArgument, "%q is audio or video, which agents cannot take: send a transcript or still images", name)
		}
		total += int64(len(file.GetData()))
		sum := sha256.Sum256(file.GetData())
		data = append(data, file.GetData())
		listed = append(listed, &apiv1.Attachment{
			Name: name, MediaType: truncate.Bytes(file.GetMediaType(), maxStemBytes), SizeBytes: int64(len(file.GetData())), Sha256: hex.EncodeToString(sum[:]),
		})
	}
	if total > limit {
		return nil, nil, failure.New(failure.InvalidArgument, "the attachments have %d bytes, over the limit of %s: send less, or raise gateway.max_attachment_bytes",
			total, config.FormatBytes(limit))
	}
	return listed, data, nil
}

// isRecording reports whether a file is audio or video. Its content decides where that is clear, and otherwise its media type or name.
func isRecording(name string, file *apiv1.Attachment) bool {
	recorded := func(mediaType string) bool {
		mediaType = strings.ToLower(strings.TrimSpace(mediaType))
		return strings.HasPrefix(mediaType, "audio/") || strings.HasPrefix(mediaType, "video/") || mediaType == "application/ogg"
	}
	sniffed := http.DetectContentType(file.GetData())
	named := slices.Contains(recordingExtensions, strings.ToLower(path.Ext(name)))
	isText := strings.HasPrefix(sniffed, "text/") || (utf8.Valid(file.GetData()) && !bytes.ContainsRune(file.GetData(), 0))
	switch {
	case extensions[sniffed] != "":
		return false
	case isText:
		// A label alone would not do: browsers call TypeScript video/mp2t.
		return recorded(file.GetMediaType()) && named
	}
	return recorded(sniffed) || recorded(file.GetMediaType()) || named
}

// safeName returns the last part of a Unix or Windows path, with its control characters replaced.
func safeName(file *apiv1.Attachment) string {
	name := file.GetName()
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return '_'
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:]))
	if strings.Trim(name, ".") == "" {
		return "attachment" + extensions[http.DetectContentType(file.GetData())]
	}
	return name
}

// distinctName numbers a name that is taken, also in another letter case, since the workspace may be pulled to any system.
func distinctName(name string, taken map[string]bool) string {
	extension := path.Ext(name)
	if len(extension) > maxExtensionBytes || extension == name {
		extension = ""
	}
	stem := truncate.Bytes(strings.TrimSuffix(name, extension), maxStemBytes)
	name = stem + extension
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	taken[strings.ToLower(name)] = true
	return name
}
