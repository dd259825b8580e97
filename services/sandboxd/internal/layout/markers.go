package layout

// TokenLimitMarker is in the message with which the relay refuses a model call
// once the run has reached max_tokens_per_run.
const TokenLimitMarker = "turnstead_token_limit"

// ProxyRefusalMarker starts the reason phrase of the proxy's own answers.
const ProxyRefusalMarker = "Turnstead proxy: "
