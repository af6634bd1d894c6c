package display

import (
	"fmt"
	"internal/frontend"
	"sync"
	"time"
)

const redrawInterval = 100 * time.Millisecond

// Progress is a progress bar. Goroutines may share one.
type Progress struct {
	mutex        sync.Mutex
	area         Area
	done, total  int
	lastDrawTime time.Time
	timer        *time.Timer // while steps have been counted and not drawn
}

// NewProgress shows a bar for total steps.
func NewProgress(total int) *Progress {
	p := &Progress{area: NewArea(), total: total}
	p.Add(0)
	return p
}

// Add counts steps as done. The bar is redrawn ten times a second at most, and at once when it fills.
func (p *Progress) Add(steps int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	becomesFull := p.done < p.total && p.done+steps >= p.total
	p.done += steps
	if becomesFull || frontend.IsListening() && time.Since(p.lastDrawTime) >= redrawInterval {
		p.draw()
	} else if frontend.IsListening() && p.timer == nil {
		p.timer = time.AfterFunc(redrawInterval, p.redraw)
	}
}

func (p *Progress) redraw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.draw()
	}
}

func (p *Progress) draw() {
	if p.timer != nil {
		p.timer.Stop()
	}
	p.lastDrawTime, p.timer = time.Now(), nil
	text := fmt.Sprintf("%d of %d", p.done, p.total)
	p.area.show(text, "text/html", fmt.Sprintf(`<progress value="%d" max="%d"></progress> %s`, p.done, p.total, text))
}
