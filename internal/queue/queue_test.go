package queue

import "testing"

func TestEntriesKeepTheirNumbersAsItGrows(t *testing.T) {
	var q Queue[int64]
	q.Restart(-5)
	for n := int64(-5); n < 100; n++ {
		q.Push(n)
		if head := q.Head(); n%3 == 0 && q.Pop() != head {
			t.Fatalf("the oldest was not entry %d", head)
		}
		for i := range q.Len() {
			if number := q.Head() + int64(i); *q.At(i) != number || *q.Numbered(number) != number {
				t.Fatalf("entry %d holds %d", number, *q.At(i))
			}
		}
	}
}

func TestRoomNeverCoversAnEntry(t *testing.T) {
	var q Queue[int64]
	for step := range 200 {
		room := q.Room()
		for i := range room {
			room[i] = q.Tail() + int64(i)
		}
		if q.Fill(min(len(room), step%7)); len(room) == 0 {
			q.Push(q.Tail())
		}
		for range min(q.Len(), step%5) {
			if want, got := q.Head(), q.Pop(); got != want {
				t.Fatalf("entry %d is %d", want, got)
			}
		}
	}
}
