// Package look is what the report's page and the live page share, so that they
// look alike: the style sheet, and a script for figures, colours and charts.
package look

import _ "embed"

// Style is the style sheet. It is safe inside a style element.
//
//go:embed base.css
var Style string

// Script declares its helpers in the page's scope. It is safe inside a script
// element, and goes after internal/echarts and before the page's own scripts.
//
//go:embed base.js
var Script string
