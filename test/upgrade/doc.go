// Package upgrade checks that this build opens what earlier ones stored.
//
// Each directory of testdata is an installation as one release left it: a dump
// of Postgres, the store, and what that release answered about them. None is
// ever edited or made again. To add one:
//
//	go test -tags integration ./test/upgrade -record NAME
//
// It also runs two versions side by side on one database. By default these are this
// build and a next one with an additive migration. To try the last release instead:
//
//	go test -tags integration ./test/upgrade -run SideBySide -previous PATH/turnstead
package upgrade
