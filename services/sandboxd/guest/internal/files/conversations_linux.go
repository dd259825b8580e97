package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/files/live"
)

// Conversations are the harnesses' transcripts, in one directory for each agent.
// The workload can write to them, so they are checked before and after each turn.
// "Saved" means as of the last capture or restore.
type Conversations struct {
	dir  string
	tree *live.Tree

	// mu is needed because a team's members run beside their leader. The maps are keyed by agent id.
	mu sync.Mutex
	// unsaved has the id of each conversation with turns that no capture holds yet.
	unsaved map[string]string
	// discarded has the agents that have given up their saved conversation.
	discarded  map[string]bool
	savedSizes Sizes
}

// Sizes has the number of bytes in each agent's conversation.
type Sizes map[string]int64

func newConversations(dir string, tree *live.Tree) *Conversations {
	return &Conversations{dir: dir, tree: tree, unsaved: map[string]string{}, discarded: map[string]bool{}}
}

// Dir is an agent's directory. It may not exist yet.
func (c *Conversations) Dir(agent string) string { return filepath.Join(c.dir, agent) }

// Resume returns the id of the conversation that an agent goes on with, or "" for
// a new one. want is the id that the coordinator expects. It fails if the computer
// holds another conversation, or if the files are not exactly as they were left.
func (c *Conversations) Resume(agent, want string) (string, error) {
	saved := c.tree.ConversationID(agent)
	c.mu.Lock()
	unsaved := c.unsaved[agent]
	// A conversation that began afresh earlier in this run has an id that no checkpoint names.
	beganAfresh := c.discarded[agent] && unsaved != ""
	savedSize := c.savedSizes[agent]
	c.mu.Unlock()

	held := want == saved || (want != "" && want == unsaved)
	if !held && !beganAfresh {
		return "", errors.New("the computer does not hold the conversation that the session's checkpoint names")
	}
	if err := c.VerifySaved(agent); err != nil {
		return "", err
	}
	if unsaved == "" && treeSize(c.Dir(agent)) != savedSize {
		return "", errors.New("the conversation has changed since it was saved")
	}
	return cmp.Or(unsaved, saved), nil
}

// VerifySaved checks that an agent's files still start with the bytes that were
// saved, unless the agent has discarded them.
func (c *Conversations) VerifySaved(agent string) error {
	c.mu.Lock()
	discarded := c.discarded[agent]
	c.mu.Unlock()
	if discarded {
		return nil
	}
	return c.tree.VerifyConversation(agent)
}

// RecordTurn notes that an agent has completed a turn in this conversation. The next capture names it.
func (c *Conversations) RecordTurn(agent, conversationID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unsaved[agent] = conversationID
}

// Discard removes an agent's conversation, so that it can start afresh.
func (c *Conversations) Discard(agent string) {
	RemoveTree(c.Dir(agent))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.discarded[agent] = true
}

// ForgetUnsaved undoes RecordTurn and the note that Discard made, for an agent whose
// harness is being replaced. The new harness can go on only from what was saved.
func (c *Conversations) ForgetUnsaved(agent string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.unsaved, agent)
	delete(c.discarded, agent)
}

// KeepOnly removes the entries of an agent's directory that are not on the allow-list.
func (c *Conversations) KeepOnly(agent string, allowed []string) error {
	entries, err := os.ReadDir(c.Dir(agent))
	for _, entry := range entries {
		if !slices.Contains(allowed, entry.Name()) {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(c.Dir(agent), entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("clear strays from the conversation's directory: %w", err)
	}
	return nil
}

// Sizes measures every conversation as it is now.
func (c *Conversations) Sizes() Sizes {
	sizes := Sizes{}
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		sizes[entry.Name()] = treeSize(c.Dir(entry.Name()))
	}
	return sizes
}

// VerifyUnchanged checks that the conversations in before still have those sizes
// and their saved bytes. Its error blames the suspect, such as "the command".
func (c *Conversations) VerifyUnchanged(before Sizes, suspect string) error {
	for agent, size := range before {
		if size != treeSize(c.Dir(agent)) || c.VerifySaved(agent) != nil {
			return fmt.Errorf("%s changed a conversation under %s", suspect, c.dir)
		}
	}
	return nil
}

// unsavedIDs returns the conversation ids that the next capture must record.
func (c *Conversations) unsavedIDs() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	ids := maps.Clone(c.unsaved)
	maps.DeleteFunc(ids, func(_, id string) bool { return id == "" })
	return ids
}

// markSaved records that a checkpoint holds the conversations as they are now.
func (c *Conversations) markSaved() {
	// Sizes passes over what it cannot read. That is safe: such an agent fails Resume.
	sizes := c.Sizes()
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.unsaved)
	clear(c.discarded)
	c.savedSizes = sizes
}

// treeSize sums the sizes of the files that can be seen under dir.
func treeSize(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
