package agentos

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/turnstead/turnstead/internal/attachments"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// media is an attachment as the Python client writes it.
type media struct {
	Content  *string `json:"content"`
	MimeType string  `json:"mime_type"`
	Format   string  `json:"format"`
	Filename string  `json:"filename"`
	Name     string  `json:"name"`
	// These point at bytes elsewhere, and are read only to be refused.
	URL       any `json:"url"`
	Filepath  any `json:"filepath"`
	External  any `json:"external"`
	Reference any `json:"media_reference"`
}

// mediaLists are the fields of a form or a socket's frame that hold attachments.
type mediaLists struct {
	Images     []media `json:"images"`
	Files      []media `json:"files"`
	InputFiles []media `json:"input_files"`
	Audio      []any   `json:"audio"`
	Videos     []any   `json:"videos"`
}

func (l mediaLists) attachments() (all []*apiv1.Attachment, err error) {
	if len(l.Audio)+len(l.Videos) > 0 {
		return nil, badRequest("agents cannot take audio or video: send a transcript or still images")
	}
	for i, item := range append(append(l.Images, l.Files...), l.InputFiles...) {
		if item.Content == nil || item.URL != nil || item.Filepath != nil || item.External != nil || item.Reference != nil {
			return nil, badRequest("attachment %d is a URL, a path or a reference: send its bytes, as content", i+1)
		}
		file := &apiv1.Attachment{Name: cmp.Or(item.Filename, item.Name), MediaType: item.MimeType, Data: []byte(*item.Content)}
		if file.GetName() == "" && item.Format != "" {
			file.Name = "attachment." + item.Format
		}
		// The client sends a string, or the bytes of a text file, as they are. It encodes other bytes, and does not say which it has done.
		decoded, err := decodeBase64(*item.Content)
		switch isImage := i < len(l.Images); {
		case isImage && err != nil:
			return nil, badRequest("the content of image %d is not base64: encode it", i+1)
		case isImage, err == nil && !strings.HasPrefix(strings.ToLower(item.MimeType), "text/") && !hasShortLines(*item.Content):
			file.Data = decoded
		}
		all = append(all, file)
	}
	return all, nil
}

// hasShortLines tells a list of words from base64, which no encoder wraps before its 60th column.
func hasShortLines(text string) bool {
	first, _, hasMore := strings.Cut(strings.TrimSpace(text), "\n")
	return hasMore && len(first) < 60
}

// decodeBase64 takes either alphabet, with or without padding, line breaks or a data: prefix.
func decodeBase64(text string) ([]byte, error) {
	if _, rest, found := strings.Cut(text, ";base64,"); found && strings.HasPrefix(text, "data:") {
		text = rest
	}
	return base64.RawStdEncoding.Strict().DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(strings.TrimSpace(text), "=")))
}

// attachments gathers a form's file parts and its lists of media.
func (p *params) attachments() []*apiv1.Attachment {
	var lists mediaLists
	for field, list := range map[string]any{
		"images": &lists.Images, "files": &lists.Files, "input_files": &lists.InputFiles, "audio": &lists.Audio, "videos": &lists.Videos,
	} {
		if text := p.text(field); len(p.values[field]) > 1 || (text != "" && json.Unmarshal([]byte(text), list) != nil) {
			p.err = cmp.Or(p.err, badRequest("%s must be uploaded files, or one JSON array of objects with their content: a URL or a path will not do", field))
		}
	}
	all, err := lists.attachments()
	p.err = cmp.Or(p.err, err)
	for _, part := range p.files {
		if part.field != "files" && part.field != "images" && part.field != "input_files" {
			p.err = cmp.Or(p.err, badRequest("the field %.60q cannot hold a file: upload it as files", part.field))
		}
		all = append(all, &apiv1.Attachment{
			Name: strings.ToValidUTF8(part.name, "_"), MediaType: strings.ToValidUTF8(part.contentType, ""), Data: part.data,
		})
	}
	return all
}

// inputMedia lists a run's attachments, without their bytes.
func inputMedia(run *apiv1.Run) (images, files []object) {
	images = []object{}
	files = []object{}
	for _, file := range run.GetAttachments() {
		o := object{
			"id": file.GetSha256(), "filename": file.GetName(), "size": file.GetSizeBytes(),
			"filepath": "/workspace/" + attachments.Path(run.GetId(), file.GetName()),
		}
		if strings.HasPrefix(file.GetMediaType(), "image/") {
			o["mime_type"] = file.GetMediaType()
			images = append(images, o)
		} else {
			// The Python client refuses a file whose type is not on its list.
			files = append(files, o)
		}
	}
	return images, files
}
