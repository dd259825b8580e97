package apiv1

// EventKind is the type of RunEvent.Kind. The directive below makes the linter
// gochecksumtype refuse a type switch that leaves out any kind, so that a new
// kind is considered wherever events are told apart.
//
//sumtype:decl
type EventKind = isRunEvent_Kind
