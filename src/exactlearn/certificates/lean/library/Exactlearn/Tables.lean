import Exactlearn.Definitions
import Exactlearn.Bits

/-!
# A class as a table of bits

Each concept of the class gets a bit. `Table.Holds` says that the table is the class, and `Table.check` decides it.
-/

namespace Exactlearn

variable {α X L : Type}

/-- A type with a list of all its elements. -/
class Listed (α : Type) where
  all : List α
  complete : ∀ a, a ∈ all
  nodup : all.Nodup

attribute [simp] Listed.complete

instance {n} : Listed (Fin n) := ⟨List.finRange n, List.mem_finRange, List.nodup_finRange n⟩

theorem size_eq {S : Set α} {l : List α} (nodup : l.Nodup) (mem : ∀ a, a ∈ l ↔ S a) : size S = l.length := by
  have finite : ∃ l : List α, l.Nodup ∧ ∀ a, a ∈ l ↔ S a := ⟨l, nodup, mem⟩
  have ⟨nodup', mem'⟩ := finite.choose_spec
  rw [size, dif_pos finite]
  exact ((List.perm_ext_iff_of_nodup nodup' nodup).2 fun a => by rw [mem, mem']).length_eq

/-- An instance, and for each label the concepts that give it. -/
structure Column (X L : Type) where
  x : X
  cells : List (L × Nat)

structure Table (X L : Type) where
  size : Nat
  columns : List (Column X L)

def attach (xs : List X) : List (List (L × Nat)) → List (Column X L) :=
  fold (fun x rest cells => ⟨x, cells.headD []⟩ :: rest cells.tail) (fun _ => []) xs

theorem attach_instances (xs : List X) (cells : List (List (L × Nat))) : (attach xs cells).map (·.x) = xs := by
  induction xs generalizing cells <;> simp_all [attach]

def Table.of [Listed X] (size : Nat) (cells : List (List (L × Nat))) : Table X L := ⟨size, attach Listed.all cells⟩

variable [DecidableEq L]

def Column.cell (column : Column X L) (a : L) : Nat := union column.cells fun p => pick (decide (p.1 = a)) p.2 0

theorem Column.testBit_cell {column : Column X L} {a i} :
    (column.cell a).testBit i = true ↔ ∃ p ∈ column.cells, p.1 = a ∧ p.2.testBit i = true := by
  simp only [cell, testBit_union, List.any_eq_true]
  exact exists_congr fun p => by by_cases h : p.1 = a <;> simp [h]

namespace Table

variable (t : Table X L) (C : Class X L)

def full : Nat := 2 ^ t.size - 1

/-- The rows that agree with `c` everywhere. -/
def find (c : X → L) : Nat := meet t.full t.columns fun column => column.cell (c column.x)

def index (c : X → L) : Nat := (t.find c).log2

/-- The concepts whose bits are in `S`. -/
def members (S : Nat) : Class X L := fun c => C c ∧ S.testBit (t.index c) = true

/-- Of the concepts of the class, `S` has the bits of those with the property `P`. -/
def Marks (S : Nat) (P : Class X L) : Prop := ∀ c, C c → (S.testBit (t.index c) = true ↔ P c)

structure Holds : Prop where
  instances : ∀ x, ∃ column ∈ t.columns, column.x = x
  nodup : (t.columns.map (·.x)).Nodup
  find : ∀ c, C c → t.find c = 2 ^ t.index c
  full : ∀ i, t.full.testBit i = true ↔ ∃ c, C c ∧ t.index c = i
  cells : ∀ column ∈ t.columns, ∀ p ∈ column.cells, t.Marks C p.2 fun c => c column.x = p.1
  labels : ∀ column ∈ t.columns, ∀ c, C c → ∃ p ∈ column.cells, p.1 = c column.x

/-- The cells of each column are disjoint, each concept has one row, and each row has a concept. -/
def check (concepts : List (X → L)) : Bool :=
  every t.columns (fun column => every column.cells fun p => every column.cells fun q =>
    pick (decide (p.1 = q.1)) (Nat.beq p.2 q.2) (Nat.beq (Nat.land p.2 q.2) 0))
  && every concepts (fun c => force (t.find c) fun row => Nat.blt 0 row && single row)
  && Nat.beq (union concepts t.find) t.full

/-- The concepts in the order of their rows, each once. -/
def inOrder (concepts : List (X → L)) : List (X → L) :=
  let found := each concepts fun c => (t.find c, c)
  gather (List.range t.size) fun i => force (2 ^ i) fun row =>
    fold (fun p rest => pick (Nat.beq p.1 row) [p.2] rest) [] found

variable {t C}

theorem holds [Listed X] {size cells} {concepts : List (X → L)} (listed : ∀ c, c ∈ concepts ↔ C c)
    (h : (Table.of size cells).check concepts = true) : (Table.of size cells).Holds C := by
  have instances : (Table.of (X := X) size cells).columns.map (·.x) = Listed.all := attach_instances ..
  generalize Table.of (X := X) size cells = t at *
  simp only [check, Bool.and_eq_true, every_eq, List.all_eq_true, force_eq, Nat.blt_eq, Nat.beq_eq, listed] at h
  obtain ⟨⟨disjoint, one⟩, onto⟩ := h
  have find (c) (hc : C c) : t.find c = 2 ^ t.index c := by
    have ⟨i, hi⟩ := (single_iff_pow (Nat.ne_of_gt (one c hc).1)).1 (one c hc).2
    rw [index, hi, Nat.log2_two_pow]
  have own (column) (mem : column ∈ t.columns) (c) (hc : C c) :
      ∃ p ∈ column.cells, p.1 = c column.x ∧ p.2.testBit (t.index c) = true := by
    have bit : (t.find c).testBit (t.index c) = true := by simp [find c hc]
    simp only [Table.find, testBit_meet, Bool.and_eq_true, List.all_eq_true] at bit
    exact Column.testBit_cell.1 (bit.1 column mem)
  refine ⟨fun x => List.mem_map.1 (instances ▸ Listed.complete x), instances ▸ Listed.nodup, find, fun i => ?_,
    fun column mem p hp c hc => ?_, fun column mem c hc => (own column mem c hc).imp fun _ h => ⟨h.1, h.2.1⟩⟩
  · simp only [← onto, testBit_union, List.any_eq_true, listed]
    exact exists_congr fun c => and_congr_right fun hc => by simp [find c hc, Nat.testBit_two_pow]
  · have ⟨q, hq, label, bit⟩ := own column mem c hc
    have apart := disjoint column mem q hq p hp
    by_cases same : q.1 = p.1 <;> simp [same] at apart
    · simp [← apart, bit, ← label, same]
    · simpa [bit, ← label, same] using eq_zero_iff.1 apart (t.index c)

namespace Holds

variable (h : t.Holds C)
include h

theorem bit {c} (hc : C c) : t.full.testBit (t.index c) = true := (h.full _).2 ⟨c, hc, rfl⟩

theorem cell {column} (mem : column ∈ t.columns) (a : L) : t.Marks C (column.cell a) fun c => c column.x = a := by
  intro c hc
  rw [Column.testBit_cell]
  refine ⟨fun ⟨p, hp, label, bit⟩ => label ▸ (h.cells _ mem p hp c hc).1 bit, fun label => ?_⟩
  have ⟨p, hp, own⟩ := h.labels _ mem c hc
  exact ⟨p, hp, own.trans label, (h.cells _ mem p hp c hc).2 own.symm⟩

theorem forall_instances {P : X → Prop} : (∀ column ∈ t.columns, P column.x) ↔ ∀ x, P x :=
  ⟨fun all x => have ⟨column, mem, e⟩ := h.instances x; e ▸ all column mem, fun all _ _ => all _⟩

theorem injective {c c'} (hc : C c) (hc' : C c') (same : t.index c = t.index c') : c = c' :=
  funext <| h.forall_instances.1 fun _ mem => (h.cell mem _ c hc).1 (same ▸ (h.cell mem _ c' hc').2 rfl)

theorem marks_find (c') : t.Marks C (t.find c') fun c => c = c' := by
  intro c hc
  simp only [Table.find, testBit_meet, h.bit hc, Bool.and_true, List.all_eq_true, funext_iff]
  rw [← h.forall_instances]
  exact forall_congr' fun _ => imp_congr_right fun mem => h.cell mem _ c hc

theorem members_full : t.members C t.full = C := funext fun _ => propext ⟨And.left, fun hc => ⟨hc, h.bit hc⟩⟩

theorem forall_members {S} (sub : Inside S t.full) {P : Nat → Prop} :
    (∀ c, t.members C S c → P (t.index c)) ↔ ∀ i, S.testBit i = true → P i := by
  refine ⟨fun all i hi => ?_, fun all c hc => all _ hc.2⟩
  obtain ⟨c, hc, rfl⟩ := (h.full i).1 (sub i hi)
  exact all c ⟨hc, hi⟩

theorem nonempty {S} (sub : Inside S t.full) : (∃ c, t.members C S c) ↔ S ≠ 0 := by
  have := h.forall_members sub (P := fun _ => False)
  simp only [imp_false, Bool.not_eq_true, ← eq_zero_iff] at this
  simp [← this]

theorem inside {S U P} (sub : Inside S t.full) (marks : t.Marks C U P) : Inside S U ↔ ∀ c, t.members C S c → P c :=
  (h.forall_members sub).symm.trans (forall_congr' fun c => imp_congr_right fun hc => marks c hc.1)

theorem identified {S} (sub : Inside S t.full) : single S = true ↔ Identified (t.members C S) := by
  rw [single_iff]
  refine ⟨fun one c c' hc hc' => h.injective hc.1 hc'.1 (one _ _ hc.2 hc'.2), fun one i j hi hj => ?_⟩
  obtain ⟨c, hc, rfl⟩ := (h.full i).1 (sub i hi)
  obtain ⟨c', hc', rfl⟩ := (h.full j).1 (sub j hj)
  rw [one c c' ⟨hc, hi⟩ ⟨hc', hj⟩]

theorem size_members {S} (sub : Inside S t.full) : Exactlearn.size (t.members C S) = ones S := by
  have ⟨l, nodup, mem, length⟩ := exists_elements S
  have own (i) (hi : i ∈ l) := (h.full i).1 (sub i ((mem i).1 hi))
  rw [size_eq (l := l.pmap (fun _ own => own.choose) own), List.length_pmap, length]
  · exact nodup.pmap own fun i hi j hj ne same => ne (by rw [← hi.choose_spec.2, same, hj.choose_spec.2])
  · intro c
    rw [List.mem_pmap]
    constructor
    · rintro ⟨i, hi, rfl⟩
      have ⟨hc, place⟩ := (own i hi).choose_spec
      exact ⟨hc, place.symm ▸ (mem i).1 hi⟩
    · intro ⟨hc, bit⟩
      have ⟨hc', place⟩ := (own _ ((mem _).2 bit)).choose_spec
      exact ⟨_, (mem _).2 bit, h.injective hc' hc place⟩

theorem inOrder {concepts} (listed : ∀ c, c ∈ concepts ↔ C c) (c) : c ∈ t.inOrder concepts ↔ C c := by
  have first (row) (l : List (X → L)) :
      fold (fun p rest => pick (Nat.beq p.1 row) [p.2] rest) [] (l.map fun c => (t.find c, c))
        = (l.find? (t.find · = row)).toList := by
    induction l with
    | nil => rfl
    | cons c l ih => rw [List.map_cons, fold_cons, ih]; by_cases e : t.find c = row <;> simp [e]
  simp only [Table.inOrder, gather_eq, each_eq, force_eq, first, List.mem_flatMap, Option.mem_toList]
  refine ⟨fun ⟨_, _, found⟩ => (listed c).1 (List.mem_of_find?_eq_some found), fun hc => ?_⟩
  refine ⟨t.index c, by simpa [Table.full] using h.bit hc, ?_⟩
  cases found : concepts.find? _ with
  | none => simpa [h.find c hc] using List.find?_eq_none.1 found c ((listed c).2 hc)
  | some c' =>
    have row : t.find c' = 2 ^ t.index c := by simpa using List.find?_some found
    rw [(h.marks_find c' c hc).1 (by simp [row])]

end Holds

end Table

end Exactlearn
