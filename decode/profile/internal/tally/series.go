package tally

import "time"

// A timeline has at most MaxBuckets buckets, which begin FirstWidth wide. They
// last about a minute, so a longer capture takes no more memory.
const (
	MaxBuckets = 512
	FirstWidth = 125 * time.Millisecond
)

// A Clock says which bucket it is. Its buckets double in width when they run out.
type Clock struct {
	Bucket       int
	doublings    int
	begins, ends time.Duration // of the bucket
}

// Width is the length of one bucket.
func (c *Clock) Width() time.Duration { return FirstWidth << c.doublings }

// Bounds are the times at which the current bucket begins and ends.
func (c *Clock) Bounds() (begins, ends time.Duration) { return c.begins, c.ends }

// Seek sets the clock, forward or back, to a time from the timeline's start.
func (c *Clock) Seek(now time.Duration) {
	if now >= c.begins && now < c.ends {
		return
	}
	for now/c.Width() >= MaxBuckets {
		c.doublings++
	}
	c.Bucket = int(now / c.Width())
	c.begins = time.Duration(c.Bucket) * c.Width()
	c.ends = c.begins + c.Width()
}

// A Series has a value for each bucket of a Clock. It catches up with the
// clock's width when it is next used. Use it either for sums or for peaks.
type Series struct {
	values    []int64
	first     int
	doublings int
	peaks     bool
}

// Add adds to the current bucket.
func (s *Series) Add(c *Clock, v int64) {
	if i := c.Bucket - s.first; s.doublings == c.doublings && uint(i) < uint(len(s.values)) {
		s.values[i] += v
	} else {
		*s.at(c, c.Bucket) += v
	}
}

// Peak raises the current bucket to v.
func (s *Series) Peak(c *Clock, v int64) {
	s.peaks = true
	at := s.at(c, c.Bucket)
	*at = max(*at, v)
}

// Spread adds to each bucket its part of a stretch of time, in nanoseconds.
func (s *Series) Spread(c *Clock, from, to time.Duration) {
	for width := c.Width(); from < to; {
		bucket := from / width
		end := from + min(to-from, width-from%width)
		*s.at(c, int(bucket)) += (end - from).Nanoseconds()
		from = end
	}
}

// Merge takes in all of other.
func (s *Series) Merge(c *Clock, other *Series) {
	s.peaks = s.peaks || other.peaks
	for i, v := range other.values {
		s.combine(s.at(c, (other.first+i)>>(c.doublings-other.doublings)), v)
	}
}

// Values returns a copy at the clock's width, and the bucket that it begins at.
func (s *Series) Values(c *Clock) (first int, values []int64) {
	var wide Series
	wide.Merge(c, s)
	return wide.first, wide.values
}

func (s *Series) combine(to *int64, v int64) {
	if s.peaks {
		*to = max(*to, v)
	} else {
		*to += v
	}
}

func (s *Series) at(c *Clock, bucket int) *int64 {
	if len(s.values) == 0 {
		s.first, s.doublings = bucket, c.doublings
	}
	if by := c.doublings - s.doublings; by > 0 {
		s.widen(by)
	}
	if bucket < s.first {
		s.values, s.first = append(make([]int64, s.first-bucket), s.values...), bucket
	}
	for bucket-s.first >= len(s.values) {
		s.values = append(s.values, 0)
	}
	return &s.values[bucket-s.first]
}

func (s *Series) widen(by int) {
	first, last := s.first>>by, 0
	for i, v := range s.values {
		s.values[i], last = 0, (s.first+i)>>by-first
		s.combine(&s.values[last], v)
	}
	s.values, s.first, s.doublings = s.values[:last+1], first, s.doublings+by
}
