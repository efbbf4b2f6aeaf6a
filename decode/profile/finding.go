package profile

// A Severity says how much a finding matters.
type Severity string

// Info is for findings that depend on the designer's intent.
const (
	Info    Severity = "info"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// A Finding is one fault of one subject, however many connections share it.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Subject  string   `json:"subject"` // "Class.Field", a class, or "capture"
	// Place is where it was worst. It is zero for what only the schema shows.
	Place
	Direction Direction `json:"direction,omitempty"`
	Value     float64   `json:"value"`
	Limit     float64   `json:"limit"`
	Unit      string    `json:"unit"`
	// Message and Advice are whole sentences, and do not repeat the subject.
	Message string `json:"message"`
	Advice  string `json:"advice"`
	Source  string `json:"source,omitempty"` // file:line
	// SavingBits is what the cure would save over the whole profile, or 0 if that
	// cannot be worked out. Profile.PerClient makes a rate of it.
	SavingBits int64 `json:"saving_bits,omitempty"`
	// Contents is what filled the reliable buffer or the bunch.
	Contents []Content `json:"contents,omitempty"`
	// Dump has the arguments, after the files, with which repprof dump shows the
	// evidence. They are not quoted for any shell.
	Dump []string `json:"dump,omitempty"`
	// Capture is set for a finding about the capture and not about the game.
	Capture bool `json:"capture,omitempty"`
}
