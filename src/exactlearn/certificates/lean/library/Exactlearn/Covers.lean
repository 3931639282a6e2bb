import Exactlearn.Bits

/-! # A few cuts cannot rule out enough -/

namespace Exactlearn

variable (cut : Nat → Nat) (n keep : Nat)

/-- Any `budget` of the first `n` cuts that are `allowed` leave more than `keep` concepts of `left`. -/
def Leaves (left budget allowed : Nat) : Prop :=
  ∀ taken : List Nat, (∀ j ∈ taken, j < n ∧ allowed.testBit j = true) → taken.length ≤ budget →
    keep < ones (minus left (union taken cut))

/-- What the cuts rule out beyond `usual` concepts each. -/
def excess (left allowed usual n : Nat) : Nat :=
  down (fun _ => 0) (fun j rest _ => pick (allowed.testBit j)
    (Nat.add (Nat.sub (count (Nat.land left (force j cut))) usual) (rest 0)) (rest 0)) n 0

/-- Takes the lowest `width` bits from a number. -/
@[inline] def unpack {α : Type} (width code : Nat) (f : Nat → Nat → α) : α :=
  force (Nat.mod code (Nat.shiftLeft 1 width)) fun low => force (Nat.shiftRight code width) (f low)

/-- `code` is a tree of cases. A fork names a cut, which is taken or not. A leaf counts, among some of those left. -/
def leaves : (depth code left budget allowed : Nat) → Bool :=
  down (fun _ _ _ _ => false) fun _ rest code left budget allowed => unpack 32 code fun kind code =>
    unpack 32 code fun number code => Nat.casesOn kind
      (force (minus left code) fun few =>
        Nat.blt (Nat.add keep (Nat.add (Nat.mul budget number) (excess cut few allowed number n))) (count few))
      fun j => unpack number code fun yes no => force (minus allowed (2 ^ j)) fun others =>
        force (minus left (force j cut)) fun fewer => force (Nat.sub budget 1) fun less =>
          pick (rest yes fewer less others) (rest no left budget others) false

variable {cut n keep}

theorem shorter_without {taken : List Nat} {j} (h : j ∈ taken) : (taken.filter (· ≠ j)).length < taken.length :=
  List.length_filter_lt_length_iff_exists.2 ⟨j, h, by simp⟩

theorem ruled_out_le {left allowed usual} (taken : List Nat) (ok : ∀ j ∈ taken, j < n ∧ allowed.testBit j = true) :
    ones (left &&& union taken cut) ≤ taken.length * usual + excess cut left allowed usual n := by
  induction n generalizing taken with
  | zero => cases taken with
    | nil => simp [union]
    | cons j _ => exact absurd (ok j List.mem_cons_self).1 (Nat.not_lt_zero j)
  | succ n ih =>
    have step : excess cut left allowed usual (n + 1) =
        (if allowed.testBit n then ones (left &&& cut n) - usual else 0) + excess cut left allowed usual n := by
      cases h : allowed.testBit n <;> simp [excess, h]
    by_cases used : n ∈ taken
    · have others := ih (taken.filter (· ≠ n)) (by grind)
      have := Nat.mul_le_mul_right usual (shorter_without used)
      have := @ones_le_add (left &&& union taken cut) (left &&& cut n) (left &&& union (taken.filter (· ≠ n)) cut)
        fun i => by simp only [Nat.testBit_and, testBit_union, Bool.and_eq_true, List.any_eq_true]; grind
      rw [(ok n used).2, if_pos rfl] at step
      rw [Nat.succ_mul] at *
      omega
    · have := ih taken (by grind)
      omega

theorem leaves_sound {depth code left budget allowed} (h : leaves cut n keep depth code left budget allowed = true) :
    Leaves cut n keep left budget allowed := by
  induction depth generalizing code left budget allowed with
  | zero => contradiction
  | succ depth ih =>
    intro taken ok short
    rw [leaves, down_succ, ← leaves] at h
    simp only [unpack, force_eq] at h
    generalize Nat.mod code _ = kind at h
    generalize Nat.mod (Nat.shiftRight code 32) _ = number at h
    generalize Nat.shiftRight (Nat.shiftRight code 32) 32 = code at h
    cases kind with
    | zero =>
      have h : keep + (budget * number + _) < count _ := Nat.blt_eq ▸ h
      have := ruled_out_le (cut := cut) (left := minus left code) (usual := number) taken ok
      have := Nat.mul_le_mul_right number short
      have := ones_split (minus left code) (union taken cut)
      have := @ones_le (minus (minus left code) (union taken cut)) (minus left (union taken cut))
        fun i => by simp only [testBit_minus]; grind
      rw [count_eq] at h
      omega
    | succ j =>
      simp only [pick_eq, Bool.if_false_right, Bool.decide_eq_true, Bool.and_eq_true] at h
      have allows (i) : (minus allowed (2 ^ j)).testBit i = true ↔ allowed.testBit i = true ∧ j ≠ i := by
        simp [Nat.testBit_two_pow]
      by_cases used : j ∈ taken
      · have := shorter_without used
        refine Nat.lt_of_lt_of_le (ih h.1 (taken.filter (· ≠ j)) (by grind) (Nat.le_sub_one_of_lt (by omega)))
          (ones_le fun i => ?_)
        simp only [testBit_minus, testBit_union, Bool.and_eq_true, Bool.not_eq_true', List.any_eq_false]
        grind
      · exact ih h.2 taken (by grind) short

end Exactlearn
