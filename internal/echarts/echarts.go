// Package echarts holds Apache ECharts 5.6.0: dist/echarts.min.js of the npm
// package, unchanged. The smaller builds have no treemap.
package echarts

import _ "embed"

var (
	//go:embed echarts.min.js
	library string
	//go:embed NOTICE
	notice string
	//go:embed LICENSE
	licence string
	//go:embed LICENSE-d3
	licenceD3 string
)

// Script returns the library under its notice and licences, which must travel
// with every copy. It is safe inside a script element, and defines the global
// echarts.
func Script() string {
	return "/*\n" + notice + "\n\n" + licence + "\n" + licenceD3 + "*/\n" + library
}
