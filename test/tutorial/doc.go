// Package tutorial runs the commands of docs/start/tutorial.md in a clone of this
// repository, once as a reader with a key and once as a reader without one.
//
// Each `sh` block of the page is given to bash, and must succeed. A `text` block
// holds lines that the command before it must print. In it, "…" stands for any
// text within a line, or alone for any number of lines. Words after `sh` label a block:
//
//	prerequisite  is not run, because `make test` has done it
//	server        runs until the reader presses Ctrl-C; its `text` block says that it is ready
//	after-stop    runs once the server has been stopped
//	with-key      is only for the reader who has a key
//	without-key   is only for the reader who has none
//
// Only the ports, the namespace, the image and the model's address differ from the
// page, so that the test can run beside other installations and calls no vendor.
package tutorial
