package columns

import (
	"time"

	"repprof/decode/profile"
)

// These are the rows of the tables. Columns are named as the profile's keys, and
// one that is null was not measured. They may be added to, but never changed.

type runRow struct {
	Run             string            `parquet:"run"`
	StartedAt       *time.Time        `parquet:"started_at,timestamp(microsecond)"`
	Labels          map[string]string `parquet:"labels"`
	Kind            string            `parquet:"kind"`
	Files           []string          `parquet:"files,list"`
	Runs            int64             `parquet:"runs"` // above 1 for a sum
	Release         string            `parquet:"release"`
	DurationSeconds float64           `parquet:"duration_seconds"`
	WarmupSeconds   float64           `parquet:"warmup_seconds"`
	ClientSeconds   float64           `parquet:"client_seconds"`
	SteadySeconds   float64           `parquet:"steady_seconds"`
	JoinSeconds     float64           `parquet:"join_seconds"`
	Connections     int64             `parquet:"connections"`
	MostConnections int64             `parquet:"most_connections"`
	Packets         int64             `parquet:"packets"`
	Bunches         int64             `parquet:"bunches"`
	Bits            int64             `parquet:"bits"`
	TransportBits   int64             `parquet:"transport_bits"`
	MissedPackets   int64             `parquet:"missed_packets"`
	DroppedPackets  int64             `parquet:"dropped_packets"`
	Categories      categories        `parquet:"categories"`
	Down            usage             `parquet:"down"`
	Up              usage             `parquet:"up"`
}

type usage struct {
	Count     int64 `parquet:"count"`
	Bits      int64 `parquet:"bits"`
	MaxBits   int64 `parquet:"max_bits"`
	P99Bits   int64 `parquet:"p99_bits"`
	JoinCount int64 `parquet:"join_count"`
	JoinBits  int64 `parquet:"join_bits"`
	// These three are the values of the profile's "worst".
	MeanRate  *int64 `parquet:"mean_rate"`
	PeakRate  *int64 `parquet:"peak_rate"`
	PeakCalls *int64 `parquet:"peak_calls"`
}

type categories struct {
	Handshake    int64 `parquet:"handshake"`
	PacketHeader int64 `parquet:"packet_header"`
	BunchHeader  int64 `parquet:"bunch_header"`
	Resent       int64 `parquet:"resent"`
	Control      int64 `parquet:"control"`
	Export       int64 `parquet:"export"`
	Spawn        int64 `parquet:"spawn"`
	BlockHeader  int64 `parquet:"block_header"`
	Property     int64 `parquet:"property"`
	FastArray    int64 `parquet:"fast_array"`
	RPC          int64 `parquet:"rpc"`
	Unattributed int64 `parquet:"unattributed"`
}

type connectionRow struct {
	Run           string   `parquet:"run,dict"`
	ID            string   `parquet:"id"`
	Merged        int64    `parquet:"merged"`
	StartSeconds  float64  `parquet:"start_seconds"`
	EndSeconds    float64  `parquet:"end_seconds"`
	Seconds       float64  `parquet:"seconds"`
	SteadySeconds float64  `parquet:"steady_seconds"`
	Late          bool     `parquet:"late"`
	RateLimit     int64    `parquet:"rate_limit"`
	RoundTripMS   *float64 `parquet:"round_trip_ms"`
	Close         string   `parquet:"close,dict"`
	SilentSeconds *float64 `parquet:"silent_seconds"`
	Down          flow     `parquet:"down"`
	Up            flow     `parquet:"up"`
}

type flow struct {
	Packets       int64  `parquet:"packets"`
	Bits          int64  `parquet:"bits"`
	JoinBits      int64  `parquet:"join_bits"`
	MeanRate      *int64 `parquet:"mean_rate"`
	PeakRate      *int64 `parquet:"peak_rate"`
	LostPackets   int64  `parquet:"lost_packets"`
	ResentBunches int64  `parquet:"resent_bunches"`
	ReliablePeak  int64  `parquet:"reliable_peak"`
}

type rowKey struct {
	Run       string            `parquet:"run,dict"`
	Kind      profile.Kind      `parquet:"kind,dict"`
	Class     string            `parquet:"class,dict"`
	Name      string            `parquet:"name,dict"`
	Direction profile.Direction `parquet:"direction,dict"`
}

type costRow struct {
	rowKey
	usage
	ValueBits     int64   `parquet:"value_bits"`
	Inferred      bool    `parquet:"inferred"`
	EstimatedBits int64   `parquet:"estimated_bits"`
	Instances     float64 `parquet:"instances"`
	Source        string  `parquet:"source,dict"`
	Sizes         []size  `parquet:"sizes,list"`
}

type size struct {
	Bits  int64 `parquet:"bits"`
	Count int64 `parquet:"count"`
}

type actorRow struct {
	Run       string            `parquet:"run,dict"`
	Class     string            `parquet:"class,dict"`
	Direction profile.Direction `parquet:"direction,dict"`
	usage
	Categories categories `parquet:"categories"`
	Instances  float64    `parquet:"instances"`
	Opens      int64      `parquet:"opens"`
	Inferred   bool       `parquet:"inferred"`
}

// A seriesRow is one bucket of one row, unless that is empty.
type seriesRow struct {
	rowKey
	Seconds       float64 `parquet:"seconds,dict"` // the bucket's start
	BucketSeconds float64 `parquet:"bucket_seconds,dict"`
	ClientMillis  int64   `parquet:"client_millis,dict"`
	Bits          int64   `parquet:"bits"`
}

type findingRow struct {
	Run        string            `parquet:"run,dict"`
	ID         string            `parquet:"id"`
	Severity   profile.Severity  `parquet:"severity"`
	Subject    string            `parquet:"subject"`
	Direction  profile.Direction `parquet:"direction"`
	Connection string            `parquet:"connection"`
	Packet     int64             `parquet:"packet"`
	Seconds    float64           `parquet:"seconds"`
	Value      float64           `parquet:"value"`
	Limit      float64           `parquet:"limit"`
	Unit       string            `parquet:"unit"`
	Message    string            `parquet:"message"`
	Source     string            `parquet:"source"`
	SavingBits int64             `parquet:"saving_bits"`
}
