// Package docs tests that the manual holds together: its links resolve, the
// pages that the code names exist, and the index lists every page.
package docs
