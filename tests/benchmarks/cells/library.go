// A lending library: structs, interfaces, errors, maps, sorting and a report.
package main

import (
	"errors"
	"fmt"
	"sort"
	"strings"
)

type Genre int

const (
	Fiction Genre = iota
	Science
	History
)

func (g Genre) String() string {
	switch g {
	case Fiction:
		return "fiction"
	case Science:
		return "science"
	}
	return "history"
}

type Book struct {
	Title, Author string
	Genre         Genre
	Copies        int
}

type Loan struct {
	Book   *Book
	Member *Member
	Due    int
}

type Tariff interface{ Fine(daysLate int) float64 }

type Flat struct{ PerDay float64 }

func (f Flat) Fine(daysLate int) float64 { return f.PerDay * float64(daysLate) }

type Capped struct {
	Tariff
	Limit float64
}

func (c Capped) Fine(daysLate int) float64 { return min(c.Tariff.Fine(daysLate), c.Limit) }

type Member struct {
	Name   string
	Tariff Tariff
	Owed   float64
}

var ErrUnknown = errors.New("unknown title")

type Unavailable struct{ Title string }

func (e *Unavailable) Error() string { return e.Title + " is out" }

type Library struct {
	books map[string]*Book
	loans []Loan
	day   int
}

func NewLibrary(books ...Book) *Library {
	l := &Library{books: map[string]*Book{}}
	for _, b := range books {
		l.books[strings.ToLower(b.Title)] = &b
	}
	return l
}

func (l *Library) Lend(title string, m *Member) error {
	b, ok := l.books[strings.ToLower(title)]
	if !ok {
		return fmt.Errorf("lending %q: %w", title, ErrUnknown)
	}
	if b.Copies == 0 {
		return &Unavailable{b.Title}
	}
	b.Copies--
	l.loans = append(l.loans, Loan{b, m, l.day + 14})
	return nil
}

func (l *Library) ReturnAll(m *Member) (count int) {
	kept := l.loans[:0]
	for _, loan := range l.loans {
		if loan.Member != m {
			kept = append(kept, loan)
			continue
		}
		if late := l.day - loan.Due; late > 0 {
			m.Owed += m.Tariff.Fine(late)
		}
		loan.Book.Copies++
		count++
	}
	l.loans = kept
	return count
}

func (l *Library) Report() string {
	var books []*Book
	for _, b := range l.books {
		books = append(books, b)
	}
	sort.Slice(books, func(i, j int) bool { return books[i].Title < books[j].Title })
	var text strings.Builder
	for _, b := range books {
		fmt.Fprintf(&text, "%-24s %-10s %-8v %d\n", b.Title, b.Author, b.Genre, b.Copies)
	}
	return text.String()
}

func main() {
	library := NewLibrary(
		Book{"Middlemarch", "Eliot", Fiction, 1},
		Book{"Opticks", "Newton", Science, 2},
		Book{"The Histories", "Herodotus", History, 1},
	)
	members := []*Member{
		{Name: "first", Tariff: Flat{0.25}},
		{Name: "second", Tariff: Capped{Flat{0.5}, 3}},
	}
	for _, m := range members {
		for _, title := range []string{"middlemarch", "Opticks", "Ulysses"} {
			var out *Unavailable
			switch err := library.Lend(title, m); {
			case errors.As(err, &out):
				fmt.Println(m.Name, "must wait for", out.Title)
			case errors.Is(err, ErrUnknown):
				fmt.Println(err)
			}
		}
	}
	fmt.Print(library.Report())
	library.day += 30
	for _, m := range members {
		count := library.ReturnAll(m)
		fmt.Printf("%s returns %d and owes %.2f\n", m.Name, count, m.Owed)
	}
}
