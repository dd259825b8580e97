//go:build integration

package sandboxd_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func attach(run string, files ...*apiv1.Attachment) func(*guestv1.StartTurnRequest) {
	return func(req *guestv1.StartTurnRequest) {
		req.RunId = run
		req.Attachments = files
	}
}

func TestAttachments(t *testing.T) { eachDriver(t, testAttachments) }

func testAttachments(t *testing.T, d driver) {
	var pngData, jpegData, gifData bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 8, 8))
	check(t, png.Encode(&pngData, picture))
	check(t, jpeg.Encode(&jpegData, picture, nil))
	check(t, gif.Encode(&gifData, picture, nil))
	const webp = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	files := []*apiv1.Attachment{
		{Name: "no extension", MediaType: "text/plain", Data: pngData.Bytes()},
		{Name: "photo.png", Data: jpegData.Bytes()},
		{Name: "a.gif", Data: gifData.Bytes()},
		{Name: "a.webp", Data: []byte(webp)},
		{Name: "paper.pdf", Data: []byte("%PDF-1.4\n%%EOF\n")},
		{Name: "not.png", MediaType: "image/png", Data: []byte("text")},
		{Name: "large.png", Data: slices.Concat(pngData.Bytes(), make([]byte, 4<<20))},
		{Name: "-é 'x'.txt"},
	}
	c := d.computer(t)
	c.shell("cd /workspace; git init -q; mkdir /tmp/trap; ln -s /tmp/trap .agno")
	wantReason(t, c.beginWith("hello", attach("run-1", &apiv1.Attachment{Name: "../x"})), failure.InvalidArgument)
	wantReason(t, c.beginWith("hello", attach("..", files[0])), failure.InvalidArgument)

	check(t, c.beginWith("@run ls -A /tmp/trap; git status --porcelain -- .agno; cat .agno/.gitignore", attach("run-1", files...)))
	if o := c.finish(); o.GetContent() != "*" {
		t.Errorf("result %v", o.TurnResult)
	}
	sent := c.lastRequest()
	images := strings.Count(string(sent.Body), `"type":"image"`) + strings.Count(string(sent.Body), `"type":"input_image"`)
	if documents := strings.Count(string(sent.Body), `"type":"document"`); images != 4 || (documents == 1) != (d == claude) {
		t.Errorf("the model got %d images and %d documents", images, documents)
	}

	_, data := c.save()
	sums := c.cold(data).turn("@run sha256sum /workspace/.agno/uploads/run-1/*").GetContent()
	for _, file := range files {
		path := "/workspace/.agno/uploads/run-1/" + file.GetName()
		wantText(t, sent.Prompt(), path)
		wantText(t, sums, fmt.Sprintf("%x  %s", sha256.Sum256(file.GetData()), path))
	}
}

func TestCodexReadOnly(t *testing.T) {
	const listing = "cd /workspace; find . -path ./.agno -prune -o ! -name . -printf '%p %m %s %T@\\n' | sort; cat dir/kept; ls .agno/uploads/* 2>/dev/null; true"
	c := codex.computer(t)
	c.configure(codex, "", "sandbox_mode: full-access")
	c.turn("@run mkdir dir; echo kept > dir/kept; ln -s dir link")
	before := c.shell(listing)

	c.configure(codex, "", "sandbox_mode: read-only")
	c.warmAndCold(func(c *computer) {
		check(t, c.beginWith("@run echo x > new; echo x >> dir/kept; rm -r dir link; mv dir other; truncate -s0 dir/kept; ln dir/kept /tmp/x\n"+
			"@run chmod 0 dir/kept dir; touch -h link\n"+`@free apply_patch *** Begin Patch\n*** Add File: patched\n+x\n*** End Patch`+
			"\n@run echo scratch > /tmp/s; cat /tmp/s .agno/uploads/run-1/given", attach("run-1", &apiv1.Attachment{Name: "given", Data: []byte("read")})))
		if o := c.finish(); o.err() != nil || o.GetContent() != "scratch\nread" {
			t.Fatalf("result %v after %v", o.TurnResult, o.calls())
		}
		wantText(t, c.lastRequest().SystemPrompt(), "The workspace is read-only")
		_, data := c.save()
		if after := c.cold(data).shell(listing); after != before+"\ngiven" {
			t.Errorf("the workspace was\n%s\nand is\n%s", before, after)
		}
	})
	c.configure(codex, "", "sandbox_mode: workspace-write")
	wantText(t, c.turn("@run echo written > new; cat new").GetContent(), "written")
}
