// Package browser tries in a real Chromium what only a browser can show. Each Go test starts an
// installation, and runs the JavaScript file of its name against that, which drives the browser.
package browser
