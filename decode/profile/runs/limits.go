package runs

// The bounds of a sum, which docs/fleet.md lists.
const (
	maxNumber = 1 << 53 // the most that a profile file may count

	// These count each direction apart, so that any one profile fits.
	maxRows    = 2 * 4096
	maxClasses = 2 * 2048
	maxStructs = 2048
	maxExports = 8192

	maxEntries     = 16384 // in any other list
	maxNames       = 1024  // files, servers and the like
	maxConnections = 1024
	maxRuns        = 1024 // that no record names
	maxSeenRuns    = 1 << 16
	maxSeries      = 200
	maxCulprits    = 64
	maxBunches     = 32
	maxSamples     = 128
	largestSamples = 4
)
