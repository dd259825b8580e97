package layout

// TokenLimitMarker is in the message with which the relay refuses a model call
// once the run has reached max_tokens_per_run.
const TokenLimitMarker = "turnstead_token_limit"

// BudgetMarker starts the message with which the relay refuses a model call once the
// user's budget is spent. The rest of the message says which, and when it resets.
const BudgetMarker = "turnstead_budget: "

// GaveUpMarker starts the message with which the guest ends a model call that it will
// not repeat. The rest of the message says why, for the user.
const GaveUpMarker = "turnstead_gave_up: "

// ProxyRefusalMarker starts the reason phrase of the proxy's own answers.
const ProxyRefusalMarker = "Turnstead proxy: "
