package reflect

// Our maps allocate plain arrays of slots, so a group is one slot.
//
//gocell:original groupOfEightAndSlotOf
func groupAndSlotOf(ktyp, etyp Type) (group, slot Type) {
	_, slot = groupOfEightAndSlotOf(ktyp, etyp)
	return slot, slot
}
