package model

import "strings"

// preparedPrompt holds the directions for every prompt that contains phrase.
type preparedPrompt struct {
	phrase     string
	directions string
}

// Prepare gives the model directions for prompts that carry none of their own.
// The text is paragraphs with an empty line between them. The first line of each
// is a phrase, and the rest are the directions for a prompt that contains it.
func (m *Model) Prepare(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		phrase, directions, found := strings.Cut(strings.TrimSpace(paragraph), "\n")
		if found {
			m.prepared = append(m.prepared, preparedPrompt{phrase, directions})
		}
	}
}

// withDirections returns the prompt, followed by the first prepared directions that are for it.
func (m *Model) withDirections(prompt string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, prepared := range m.prepared {
		if strings.Contains(prompt, prepared.phrase) {
			return prompt + "\n" + prepared.directions
		}
	}
	if m.improvise != nil && !strings.Contains("\n"+prompt, "\n@") {
		return prompt + "\n" + m.improvise(prompt)
	}
	return prompt
}

// Improvise has a function give the directions for any prompt that has none, and for which none are prepared.
// It is asked at each model call, so it must always give the same for one prompt.
func (m *Model) Improvise(directions func(prompt string) string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.improvise = directions
}
