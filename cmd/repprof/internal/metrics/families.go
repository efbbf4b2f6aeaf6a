package metrics

import "github.com/prometheus/client_golang/prometheus"

// A family is the series of one metric. docs/monitoring.md lists them all.
type family struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func counter(name, help string, labels ...string) *family {
	return &family{prometheus.NewDesc("repprof_"+name+"_total", help, labels, nil), prometheus.CounterValue}
}

func gauge(name, help string, labels ...string) *family {
	return &family{prometheus.NewDesc("repprof_"+name, help, labels, nil), prometheus.GaugeValue}
}

// of takes label values that have been through text.
func (f *family) of(value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(f.desc, f.kind, value, labels...)
}

var (
	payloadBytes  = counter("payload_bytes", "UDP payload of all clients.", "direction", "category")
	packets       = counter("packets", "The game's packets.", "direction")
	lostPackets   = counter("lost_packets", "Packets that their receiver reported lost.", "direction")
	resentBunches = counter("resent_bunches", "Reliable bunches that were sent again.", "direction")
	clientSeconds = counter("client_seconds", "Time connected, summed over clients. Divide by its rate for a rate per client.")
	connections   = counter("connections", "Connections that have begun.")

	clients        = gauge("clients", "Clients that had traffic in the last five seconds.")
	busiestClient  = gauge("busiest_client_bytes_per_second", "The highest rate of one client over the last five seconds.", "direction")
	rateLimitShare = gauge("rate_limit_ratio", "The highest share of its rate limit that a client was sent, in the last minute.")
	bufferDepth    = gauge("reliable_buffer_bunches", "The deepest that one channel's reliable buffer got in the last minute.", "direction")
	bufferLimit    = gauge("reliable_buffer_limit_bunches", "The depth at which the engine closes the connection.")

	rowBytes   = counter("row_bytes", "Bytes of the properties, fast arrays and RPCs that have lately cost most.", "direction", "kind", "class", "name")
	rowSends   = counter("row_sends", "Sends of the properties, fast arrays and RPCs that have lately cost most.", "direction", "kind", "class", "name")
	classBytes = counter("class_bytes", "Bytes of the rows of the classes that have lately cost most.", "direction", "class")
	actorBytes = counter("actor_bytes", "Bytes of the actors that have lately cost most, with their components and overhead.", "direction", "class")

	findings = gauge("findings", "How many findings there are.", "severity")
	finding  = gauge("finding", "1 for each of the gravest findings.", "id", "severity", "subject")

	captureDatagrams = counter("capture_datagrams", "UDP datagrams that were captured, of the game or not.")
	captureDropped   = counter("capture_dropped_packets", "Packets that the capture itself lost.")
	captureMissed    = counter("capture_missed_packets", "Packets that were acked, yet are not in the capture.")
	decoding         = gauge("decoding", "1, or 0 once decoding has stopped at a limit.")
	profilesSaved    = counter("profiles_saved", "Profiles that --save has written.")
	saveFailures     = counter("profile_save_failures", "Profiles that --save could not write.")
)
