package profile

// A Builder lets tests hand in spans that no decoder made.
type Builder = builder

func NewBuilder(opts Options) *Builder { return newBuilder(opts) }

func (b *builder) Profile() *Profile {
	return b.profile(Source{Kind: SourceCapture, Files: []string{"test.pcap"}})
}

const (
	MaxLines       = maxLines
	MaxConnections = maxConnections
)
