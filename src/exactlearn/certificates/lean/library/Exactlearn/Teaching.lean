import Exactlearn.Rules
import Exactlearn.Samples

/-!
# The checker for `rtd`

An order of the concepts, with a sample for each, proves the upper bound. A set in which no concept has a smaller sample
proves the lower bound, since none of its concepts can be the first to go.
-/

namespace Exactlearn

variable {X L : Type} [DecidableEq L] {t : Table X L} {C : Class X L}

/-- The concepts that have the label of this row. -/
def Column.like (column : Column X L) (row : Nat) : Nat :=
  fold (fun p rest => pick (Nat.beq (Nat.land p.2 (2 ^ row)) 0) rest p.2) 0 column.cells

namespace Table

theorem Holds.like (h : t.Holds C) {column c} (mem : column ∈ t.columns) (hc : C c) :
    t.Marks C (column.like (t.index c)) fun c' => c' column.x = c column.x := by
  have own := h.labels _ mem c hc
  have marks := h.cells _ mem
  rw [Column.like]
  generalize column.cells = cells at own marks
  induction cells with
  | nil => simp at own
  | cons p rest ih =>
    have ⟨first, others⟩ := List.forall_mem_cons.1 marks
    simp only [fold_cons, pick_eq (Nat.beq (Nat.land p.2 _) 0), Nat.beq_eq]
    rw [land_eq]
    by_cases same : c column.x = p.1
    · rw [if_neg (by simp [and_two_pow_eq_zero, (first c hc).2 same]), same]
      exact first
    · rw [if_pos (and_two_pow_eq_zero.2 (Bool.eq_false_iff.2 (mt (first c hc).1 same)))]
      exact ih (own.imp fun q hq => ⟨List.mem_of_ne_of_mem (fun (e : q = p) => same (e ▸ hq.2.symm)) hq.1, hq.2⟩) others

/-- In step `i`, the columns `hints` tell the row `bound` from the rest of the set, and the next step has that rest. -/
def teaches (t : Table X L) (steps : Steps) (k i : Nat) : Bool :=
  force (steps.get i).set fun S => force (steps.get i).bound fun row =>
    let sample := select t.columns (steps.get i).hints
    Nat.ble sample.length k && single (meet S sample (·.like row)) &&
      inside (minus S (2 ^ row)) (steps.get (Nat.succ i)).set

theorem Holds.untaught (h : t.Holds C) {steps k n} (checked : Below (t.teaches steps k) n)
    (start : Inside t.full (steps.get 0).set) : ∀ c, untaught C k n c → t.members C (steps.get n).set c := by
  induction n with
  | zero => exact fun c hc => ⟨hc, start _ (h.bit hc)⟩
  | succ n ih =>
    have ih := ih fun i lt => checked i (by omega)
    have step := checked n (by omega)
    simp only [teaches, force_eq, Bool.and_eq_true, Nat.ble_eq, single_iff, inside_iff] at step
    obtain ⟨⟨short, alone⟩, next⟩ := step
    refine fun c ⟨left, hard⟩ => ⟨(ih c left).1, next _ ?_⟩
    suffices (steps.get n).bound ≠ t.index c by simp [(ih c left).2, this]
    intro row
    have sub := (select_sublist t.columns (steps.get n).hints).subset
    generalize select t.columns _ = sample at *
    have fit (c') (left' : Exactlearn.untaught C k n c') (fits : ∀ x ∈ sample.map (·.x), c' x = c x) :
        (meet (steps.get n).set sample (·.like (steps.get n).bound)).testBit (t.index c') = true := by
      rw [testBit_meet, (ih c' left').2, Bool.and_true, List.all_eq_true, row]
      exact fun _ mem => (h.like (sub mem) (ih c left).1 c' (ih c' left').1).2 (fits _ (List.mem_map_of_mem mem))
    exact hard ⟨sample.map (·.x), by simpa using short, fun c' left' fits =>
      h.injective (ih c' left').1 (ih c left).1 (alone _ _ (fit c' left' fits) (fit c left fun _ _ => rfl))⟩

/-- The first of the `rivals` in the first set of `rings` that has any. The sets lie side by side. -/
def nearest (size rivals rings : Nat) : Nat :=
  down (fun _ => 0) (fun _ rest rings => force rings fun rings =>
    Nat.casesOn (Nat.land rivals rings) (rest (Nat.shiftRight rings size)) fun less => minus less.succ less) size rings

/-- Some rival is in any `k` of the cells. If not, one of them would lack the nearest rival: try each that does. -/
def resists (size rings : Nat) (cells : List Nat) (k rivals : Nat) : Bool :=
  down (fun rivals => Nat.blt 0 rivals) (fun _ deeper rivals => force rivals fun rivals =>
    force (nearest size rivals rings) fun rival => Nat.blt 0 (Nat.land rival rivals) &&
      every cells fun cell => pick (inside rival cell) true (deeper (Nat.land rivals cell))) k rivals

theorem resists_sound {size rings cells k rivals} (checked : resists size rings cells k rivals = true) (sample : List Nat)
    (sub : sample ⊆ cells) (short : sample.length ≤ k) :
    ∃ i, rivals.testBit i = true ∧ ∀ cell ∈ sample, cell.testBit i = true := by
  induction k generalizing rivals sample with
  | zero =>
    cases List.eq_nil_of_length_eq_zero (Nat.le_zero.1 short)
    exact (Nat.exists_testBit_of_ne_zero (Nat.ne_of_gt (Nat.blt_eq ▸ checked))).imp fun _ bit => ⟨bit, nofun⟩
  | succ k ih =>
    rw [resists, down_succ, force_eq, force_eq, Bool.and_eq_true, Nat.blt_eq, every_eq, List.all_eq_true] at checked
    generalize nearest size rivals rings = rival at checked
    by_cases lacks : ∃ cell ∈ sample, ¬ inside rival cell = true
    · have ⟨cell, mem, bit⟩ := lacks
      have deeper := checked.2 cell (sub mem)
      rw [pick_eq (inside ..), if_neg bit] at deeper
      have ⟨j, left, fits⟩ := ih deeper (sample.erase cell) (List.erase_subset.trans sub)
        (by rw [List.length_erase_of_mem mem]; omega)
      rw [land_eq, Nat.testBit_and, Bool.and_eq_true] at left
      exact ⟨j, left.1, fun other mem => if e : other = cell then e ▸ left.2 else fits _ ((List.mem_erase_of_ne e).2 mem)⟩
    · have ⟨i, bit⟩ := Nat.exists_testBit_of_ne_zero (Nat.ne_of_gt checked.1)
      simp at lacks bit
      exact ⟨i, bit.2, fun cell mem => lacks cell mem i bit.1⟩

/-- Both rows are in one cell. -/
def Alike (column : Column X L) (i j : Nat) : Prop := ∃ p ∈ column.cells, p.2.testBit i = true ∧ p.2.testBit j = true

omit [DecidableEq L] in
theorem alike_of_like {column : Column X L} {row i} (bit : (column.like row).testBit i = true) : Alike column row i := by
  rw [Column.like] at bit
  rw [Alike]
  generalize column.cells = cells at bit
  induction cells with
  | nil => simp at bit
  | cons p rest ih =>
    rw [fold_cons, pick_eq] at bit
    split at bit
    · exact (ih bit).imp fun _ h => ⟨.tail _ h.1, h.2⟩
    · exact ⟨p, .head _, by simp_all [and_two_pow_eq_zero], bit⟩

/-- No `k` columns tell the row from all of the rivals. -/
def Hard (t : Table X L) (row k rivals : Nat) : Prop := ∀ sample : List (Column X L), sample ⊆ t.columns →
  sample.length ≤ k → ∃ i, rivals.testBit i = true ∧ ∀ column ∈ sample, Alike column row i

/-- Each element passes the test, with the help of its digit of `hints`. -/
def steered {α : Type} (l : List α) (base : Nat) (test : α → Nat → Bool) (hints : Nat) : Bool :=
  fold (fun a rest hints => force hints fun hints =>
    pick (force (Nat.mod hints base) (test a)) (rest (Nat.div hints base)) false) (fun _ => true) l hints

theorem steered_sound {α : Type} {l : List α} {base test hints} (checked : steered l base test hints = true) :
    ∀ a ∈ l, ∃ digit, test a digit = true := by
  induction l generalizing hints with
  | nil => nofun
  | cons a l ih =>
    rw [steered, fold_cons, force_eq, force_eq, pick_eq] at checked
    split at checked
    · exact List.forall_mem_cons.2 ⟨⟨_, ‹_›⟩, ih checked⟩
    · contradiction

/-- A *move* lists the image of each row, in 32 bits. -/
def moved (move row : Nat) : Nat := Nat.land (Nat.shiftRight move (Nat.mul 32 row)) 0xffffffff

def mapsInto (size move S U : Nat) : Bool :=
  down (fun S => Nat.beq S 0) (fun i rest S => force S fun S => pick (Nat.beq (Nat.land S (Nat.pow 2 i)) 0) (rest S) <|
    pick (Nat.beq (Nat.land U (Nat.pow 2 (moved move i))) 0) false (rest (Nat.xor S (Nat.pow 2 i)))) size S

theorem mapsInto_sound {size move S U i} (checked : mapsInto size move S U = true) (bit : S.testBit i = true) :
    U.testBit (moved move i) = true := by
  induction size generalizing S with
  | zero => simp [show S = 0 from Nat.eq_of_beq_eq_true checked] at bit
  | succ n ih =>
    rw [mapsInto, down_succ, force_eq, pick_eq, pick_eq] at checked
    split at checked
    · exact ih checked bit
    split at checked
    · contradiction
    by_cases same : n = i
    · rename_i image
      simpa [← same, and_two_pow_eq_zero] using image
    · exact ih checked (by show (S ^^^ 2 ^ n).testBit i = true; simp [bit, same])

/-- The move, which is the `set` of its step, maps the cells of some column into those of each column. -/
def symmetric (t : Table X L) (moves : Steps) (g : Nat) : Bool :=
  force (moves.get g).set fun move => force t.columns.length fun count =>
    steered t.columns count (fun y place => Option.casesOn t.columns[place]? false fun x =>
      every x.cells fun p => exist y.cells fun q => mapsInto t.size move p.2 q.2) (moves.get g).hints

omit [DecidableEq L] in
theorem Hard.image {moves g row k S U} (hard : t.Hard row k S) (checked : t.symmetric moves g = true)
    (into : mapsInto t.size (moves.get g).set S U = true) : t.Hard (moved (moves.get g).set row) k U := by
  rw [symmetric, force_eq, force_eq] at checked
  generalize (moves.get g).set = move at *
  have each (y) : ∃ x, y ∈ t.columns → x ∈ t.columns ∧ ∀ i, Alike x row i → Alike y (moved move row) (moved move i) := by
    by_cases mem : y ∈ t.columns
    · have ⟨place, maps⟩ := steered_sound checked y mem
      cases listed : t.columns[place]? <;> rw [listed] at maps
      · contradiction
      simp only [every_eq, List.all_eq_true, exist_eq, List.any_eq_true] at maps
      exact ⟨_, fun _ => ⟨List.mem_of_getElem? listed, fun i ⟨p, hp, own, other⟩ =>
        (maps p hp).imp fun _ hq => ⟨hq.1, mapsInto_sound hq.2 own, mapsInto_sound hq.2 other⟩⟩⟩
    · exact ⟨y, fun h => (mem h).elim⟩
  have ⟨source, each⟩ := Classical.axiomOfChoice each
  intro sample sub short
  have ⟨i, rival, fits⟩ := hard (sample.map source) (List.forall_mem_map.2 fun y mem => (each y (sub mem)).1) (by simpa)
  exact ⟨_, mapsInto_sound into rival, fun y mem => (each y (sub mem)).2 i (List.forall_mem_map.1 fits y mem)⟩

/-- Step `j`, one of the first `n`, shows at least as much. A step's `spare` is its row. -/
def follows (steps : Steps) (n row k rivals j : Nat) : Bool :=
  Nat.blt j n && Nat.beq (steps.get j).spare row && Nat.ble k (steps.get j).bound && inside (steps.get j).set rivals

def AllHard (t : Table X L) (steps : Steps) (n : Nat) : Prop :=
  ∀ j < n, t.Hard (steps.get j).spare (steps.get j).bound (steps.get j).set

omit [DecidableEq L] in
theorem AllHard.follows {steps n row k rivals j} (all : t.AllHard steps n) (h : follows steps n row k rivals j = true) :
    t.Hard row k rivals := by
  simp only [Table.follows, Bool.and_eq_true, Nat.blt_eq, Nat.beq_eq, Nat.ble_eq, inside_iff] at h
  obtain ⟨⟨⟨lt, rfl⟩, le⟩, within⟩ := h
  exact fun sample sub short => (all j lt sample sub (by omega)).imp fun i h => ⟨within i h.1, h.2⟩

/-- Step `i` is hard by one of three rules: all samples are tried; each column that rules out one rival leaves an
earlier step; or it is the image of an earlier step under one of the first `count` moves. -/
def hard (t : Table X L) (moves : Steps) (count : Nat) (steps : Steps) (i : Nat) : Bool :=
  force (steps.get i).spare fun row => force (steps.get i).bound fun k => force (steps.get i).set fun S =>
  force (Nat.mod (steps.get i).hints 3) fun rule => force (Nat.div (steps.get i).hints 3) fun hints =>
    pick (Nat.beq rule 0) (resists t.size hints (each t.columns (·.like row)) k S) <|
    pick (Nat.beq rule 1) (force (Nat.mod hints t.size) fun rival => S.testBit rival &&
      steered t.columns i (fun column j => force (column.like row) fun cell =>
        cell.testBit rival || follows steps i row (k - 1) (Nat.land S cell) j) (Nat.div hints t.size)) <|
    force (Nat.mod hints i) fun j => force (Nat.div hints i) fun g => force (moves.get g).set fun move =>
      Nat.blt j i && Nat.blt g count && Nat.beq (moved move (steps.get j).spare) row && Nat.ble k (steps.get j).bound &&
        mapsInto t.size move (steps.get j).set S

omit [DecidableEq L] in
theorem AllHard.next {moves count steps i} (all : t.AllHard steps i) (sound : Below (t.symmetric moves) count)
    (checked : t.hard moves count steps i = true) : t.Hard (steps.get i).spare (steps.get i).bound (steps.get i).set := by
  classical
  simp only [hard, force_eq, pick_eq] at checked
  generalize steps.get i = step at *
  intro sample sub short
  split at checked
  · have ⟨j, rival, fits⟩ := resists_sound checked (sample.map (·.like step.spare))
      (by rw [each_eq]; exact List.map_subset _ sub) (by simpa)
    exact ⟨j, rival, fun column mem => alike_of_like (List.forall_mem_map.1 fits column mem)⟩
  split at checked
  · generalize Nat.mod (Nat.div step.hints 3) t.size = rival at checked
    rw [Bool.and_eq_true] at checked
    by_cases lacks : ∃ column ∈ sample, ¬ (column.like step.spare).testBit rival = true
    · have ⟨column, mem, out⟩ := lacks
      have ⟨_, deeper⟩ := steered_sound checked.2 column (sub mem)
      have ⟨j, left, fits⟩ := all.follows ((Bool.or_eq_true _ _ ▸ deeper).resolve_left out) (sample.erase column)
        (List.erase_subset.trans sub) (by rw [List.length_erase_of_mem mem]; omega)
      rw [land_eq, Nat.testBit_and, Bool.and_eq_true] at left
      exact ⟨j, left.1, fun other mem =>
        if e : other = column then e ▸ alike_of_like left.2 else fits _ ((List.mem_erase_of_ne e).2 mem)⟩
    · exact ⟨rival, checked.1, fun column mem => alike_of_like (Classical.not_not.1 fun out => lacks ⟨column, mem, out⟩)⟩
  · simp only [Bool.and_eq_true, Nat.blt_eq, Nat.beq_eq, Nat.ble_eq] at checked
    obtain ⟨⟨⟨⟨earlier, known⟩, row⟩, le⟩, into⟩ := checked
    exact row ▸ (all _ earlier).image (sound _ known) into sample sub (by omega)

omit [DecidableEq L] in
theorem allHard {moves count steps n} (sound : Below (t.symmetric moves) count)
    (checked : Below (t.hard moves count steps) n) : t.AllHard steps n := by
  intro j
  induction j using Nat.strongRecOn with | _ j ih
  exact fun lt => AllHard.next (fun i less => ih i less (by omega)) sound (checked j lt)

/-- If the row is in `hard`, a step shows that no `k` columns tell it from the others there. `roots` says which. -/
def unteachable (steps : Steps) (n : Nat) (roots : Steps) (hard k row : Nat) : Bool :=
  pick (hard.testBit row) (force (roots.get row).hints (follows steps n row k (minus hard (2 ^ row)))) true

theorem Holds.stays (h : t.Holds C) {steps n roots hard k j} (all : t.AllHard steps n)
    (checked : Below (unteachable steps n roots hard k) t.size)
    (sub : Inside hard t.full) (le : j ≤ k) (rounds) : ∀ c, t.members C hard c → Exactlearn.untaught C j rounds c := by
  induction rounds with
  | zero => exact fun _ => And.left
  | succ rounds ih =>
    refine fun c hc => ⟨ih c hc, fun ⟨points, short, tells⟩ => ?_⟩
    have resists := checked (t.index c) (by simpa [Table.full] using h.bit hc.1)
    rw [unteachable, hc.2, pick_eq, if_pos rfl, force_eq] at resists
    have ⟨i, rival, fits⟩ := all.follows resists (points.map fun x => (h.instances x).choose)
      (List.forall_mem_map.2 fun x _ => (h.instances x).choose_spec.1) (by simp; omega)
    simp [Nat.testBit_two_pow] at rival
    obtain ⟨c', hc', rfl⟩ := (h.full i).1 (sub i rival.1)
    refine rival.2 (congrArg _ (tells c' (ih c' ⟨hc', rival.1⟩) fun x mem => ?_).symm)
    have ⟨listed, same⟩ := (h.instances x).choose_spec
    have ⟨p, hp, own, other⟩ := List.forall_mem_map.1 fits x mem
    exact same ▸ ((h.cells _ listed p hp c' hc').1 other).trans ((h.cells _ listed p hp c hc.1).1 own).symm

/-- The soundness theorem. -/
theorem Holds.rtd (h : t.Holds C) {order steps count roots hard lower upper n} (taught : Below (t.teaches order upper) n)
    (all : t.AllHard steps count) (resisted : Below (unteachable steps count roots hard (lower - 1)) t.size)
    (ends : (Exactlearn.inside t.full (order.get 0).set && Nat.beq (order.get n).set 0 &&
      Exactlearn.inside hard t.full && (Nat.beq lower 0 || Nat.blt 0 hard)) = true) : (rtd C).Between lower upper := by
  simp only [Bool.and_eq_true, Bool.or_eq_true, inside_iff, Nat.beq_eq, Nat.blt_eq] at ends
  obtain ⟨⟨⟨start, stop⟩, sub⟩, nonempty⟩ := ends
  refine ⟨fun j ⟨rounds, gone⟩ => Nat.le_of_not_lt fun lt => ?_, upper, ⟨n, fun c left => ?_⟩, Nat.le_refl _⟩
  · have ⟨c, hc⟩ := (h.nonempty sub).2 (by omega)
    exact gone c (h.stays all resisted sub (by omega) rounds c hc)
  · simpa [stop] using (h.untaught taught start c left).2

end Table

end Exactlearn
