// Package markdown reads the links, anchors and code blocks of a page, for tests of the manual.
package markdown

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Page is what tests need of a Markdown file.
type Page struct {
	// Links are the destinations of its links and images, as written.
	Links []string
	// Anchors has the fragment by which GitHub links to each heading.
	Anchors map[string]bool
	// Blocks are its fenced code blocks, in order.
	Blocks []Block
}

// Block is a fenced code block.
type Block struct {
	// Language is the first word after the opening fence, and Labels are the further ones.
	Language string
	Labels   []string
	Text     string
}

// Read parses the file at path.
func Read(tb testing.TB, path string) Page {
	tb.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return Parse(source)
}

// Parse reads Markdown with tables, as GitHub does.
func Parse(source []byte) Page {
	page := Page{Anchors: map[string]bool{}}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	visit(parser.Parse(text.NewReader(source)), func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Image:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Heading:
			page.addAnchor(plainText(node, source))
		case *ast.FencedCodeBlock:
			page.Blocks = append(page.Blocks, newBlock(node, source))
		}
	})
	return page
}

// addAnchor follows GitHub: the heading is put in lower case, loses its
// punctuation, and gets dashes for spaces. One that repeats gets a number.
func (p Page) addAnchor(heading string) {
	base := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, heading)
	anchor := base
	for n := 1; p.Anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", base, n)
	}
	p.Anchors[anchor] = true
}

func newBlock(node *ast.FencedCodeBlock, source []byte) Block {
	block := Block{Text: string(node.Lines().Value(source))}
	if node.Info != nil {
		words := strings.Fields(string(node.Info.Value(source)))
		block.Language = words[0]
		block.Labels = words[1:]
	}
	return block
}

func plainText(parent ast.Node, source []byte) string {
	var plain strings.Builder
	visit(parent, func(node ast.Node) {
		if piece, ok := node.(*ast.Text); ok {
			plain.Write(piece.Value(source))
		}
	})
	return plain.String()
}

// visit calls f for a node and all below it, in the order of the text.
func visit(node ast.Node, f func(ast.Node)) {
	f(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, f)
	}
}
