package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// sourceFlags say which repositories a session starts from. All but --repo apply to each of them.
type sourceFlags struct {
	repos                   []string
	ref, secret             string
	depth                   int32
	skipSubmodules, skipLFS bool
}

func (f *sourceFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.repos, "repo", nil, "start the session from a clone of this URL, with an optional #REF; may be repeated")
	cmd.Flags().StringVar(&f.ref, "ref", "", "the branch, tag or commit to clone (default the default branch)")
	cmd.Flags().StringVar(&f.secret, "secret", "", "the secret that holds the token for --repo")
	cmd.Flags().Int32Var(&f.depth, "depth", 0, "clone only so many commits")
	cmd.Flags().BoolVar(&f.skipSubmodules, "skip-submodules", false, "clone no submodules")
	cmd.Flags().BoolVar(&f.skipLFS, "skip-lfs", false, "leave the files of Git LFS as pointers")
}

func (f *sourceFlags) sources() (sources []*apiv1.Source, err error) {
	if len(f.repos) == 0 && (f.ref+f.secret != "" || f.depth != 0 || f.skipSubmodules || f.skipLFS) {
		return nil, exitError{exitUsage, "--ref, --secret, --depth and the --skip flags describe a clone: name its URL with --repo"}
	}
	for _, repo := range f.repos {
		address, ref, _ := strings.Cut(repo, "#")
		sources = append(sources, &apiv1.Source{
			GitUrl: address, Ref: cmp.Or(ref, f.ref), Secret: f.secret, Depth: f.depth, SkipSubmodules: f.skipSubmodules, SkipLfs: f.skipLFS,
		})
	}
	return sources, nil
}
