// Every page loads internal/echarts before its own scripts.
declare const echarts: typeof import("echarts");
type EChart = import("echarts").ECharts;
type EChartOption = import("echarts").EChartsOption;
