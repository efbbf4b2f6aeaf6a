package findings

import "repprof/decode/profile"

// These tell the gate whether bits that were not read are enough to hide a finding.

// Nears reports whether a figure is near enough to an engine limit to be reported.
func Nears(value, limit int64) bool { return nearing(value, limit) != "" }

// MaySpam reports whether a row is sent often enough for reliable-spam.
func MaySpam(row *profile.Usage) bool { return row.Worst.PeakCalls.Value >= spamCalls }

// MayBeWorthIt reports whether a row would be worth a finding if all of it were avoidable.
func MayBeWorthIt(row *profile.Usage, of *profile.Traffic) bool {
	return float64(row.Bits) >= worthShare*float64(of.Bits)
}
