package runtime

// The block profile, which records where goroutines wait for each other, and the mutex profile, which records
// the unlocks that they wait for. Both are off until a program sets their rates.

import (
	"internal/profilerecord"
	"internal/runtime/atomic"
	"unsafe"
)

type BlockProfileRecord struct {
	Count, Cycles int64
	StackRecord
}

type contentionProfile struct {
	rate    atomic.Int64
	lock    mutex
	records map[string]*profilerecord.BlockProfileRecord // by the bytes of the stack
}

var blockProfile, mutexProfile contentionProfile

// SetBlockProfileRate asks for one sample in about every rate nanoseconds of waiting. 0 turns that off.
func SetBlockProfileRate(rate int) { blockProfile.rate.Store(int64(max(rate, 0))) }

// SetMutexProfileFraction asks for one in about every rate contended unlocks. A negative rate only reads it.
func SetMutexProfileFraction(rate int) (previous int) {
	if rate < 0 {
		return int(mutexProfile.rate.Load())
	}
	return int(mutexProfile.rate.Swap(int64(rate)))
}

// getStartTime returns the current time, or 0 if the profile is off.
func (p *contentionProfile) getStartTime() int64 {
	if p.rate.Load() == 0 {
		return 0
	}
	return nanotime()
}

// sampleWait samples a wait for the block profile. One that is shorter than the rate is recorded with
// proportional probability, and weighted to compensate.
func sampleWait(startTime int64) {
	rate, duration := blockProfile.rate.Load(), max(nanotime()-startTime, 1)
	if rate > 0 && int64(rand()%uint64(rate)) < duration {
		blockProfile.addSample(max(rate/duration, 1), max(rate, duration))
	}
}

// sampleUnlock samples, for the mutex profile, an unlock whose waiter has been blocked since startTime.
func sampleUnlock(startTime int64) {
	if rate := mutexProfile.rate.Load(); rate > 0 && rand()%uint64(rate) == 0 {
		mutexProfile.addSample(rate, rate*(nanotime()-startTime))
	}
}

// addSample adds count and nanoseconds to the record for the caller's stack.
func (p *contentionProfile) addSample(count, nanoseconds int64) {
	stack := captureStack(getGoroutine())
	key := unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(stack))), len(stack)*int(unsafe.Sizeof(stack[0])))
	lock(&p.lock)
	if p.records == nil {
		p.records = map[string]*profilerecord.BlockProfileRecord{}
	}
	if p.records[key] == nil {
		p.records[key] = &profilerecord.BlockProfileRecord{Stack: stack}
	}
	p.records[key].Count += count
	p.records[key].Cycles += nanoseconds
	unlock(&p.lock)
}

func (p *contentionProfile) copyRecords() (records []profilerecord.BlockProfileRecord) {
	lock(&p.lock)
	for _, record := range p.records {
		records = append(records, *record)
	}
	unlock(&p.lock)
	return records
}

func toPublicBlockRecord(r profilerecord.BlockProfileRecord) BlockProfileRecord {
	return BlockProfileRecord{r.Count, r.Cycles, toPublicStackRecord(profilerecord.StackRecord{Stack: r.Stack})}
}

func BlockProfile(records []BlockProfileRecord) (count int, ok bool) {
	return convertIfFits(records, blockProfile.copyRecords(), toPublicBlockRecord)
}

func MutexProfile(records []BlockProfileRecord) (count int, ok bool) {
	return convertIfFits(records, mutexProfile.copyRecords(), toPublicBlockRecord)
}

func pprof_blockProfileInternal(records []profilerecord.BlockProfileRecord) (count int, ok bool) {
	return copyIfFits(records, blockProfile.copyRecords())
}

func pprof_mutexProfileInternal(records []profilerecord.BlockProfileRecord) (count int, ok bool) {
	return copyIfFits(records, mutexProfile.copyRecords())
}

// pprofGetCyclesPerSecond returns 1e9, since the profiles count nanoseconds as cycles.
//
//go:linkname pprofGetCyclesPerSecond runtime/pprof.runtime_cyclesPerSecond
func pprofGetCyclesPerSecond() int64 { return 1e9 }
