package files

// Find returns the paths of the workspace's entries that have one of these names, as of
// the last capture or restore. It passes over the directories that are named in skip.
// It reads no file, and needs no lock.
func (f *Files) Find(names, skip []string) []string { return f.tree.Find(names, skip) }
