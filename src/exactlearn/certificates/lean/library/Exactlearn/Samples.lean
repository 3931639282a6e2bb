import Exactlearn.Tables

/-! # Sets of instances as bits -/

namespace Exactlearn

variable {α : Type}

theorem and_two_pow_eq_zero {a i : Nat} : a &&& 2 ^ i = 0 ↔ a.testBit i = false := by
  simp only [eq_zero_iff, Nat.testBit_and, Nat.testBit_two_pow]
  exact ⟨fun h => by simpa using h i, fun h j => by by_cases e : i = j <;> simp_all⟩

/-- The elements whose places are in `chosen`. -/
def select (l : List α) (chosen : Nat) : List α :=
  fold (fun a rest chosen => force chosen fun chosen => pick (Nat.beq chosen 0) [] <|
    pick (Nat.beq (Nat.mod chosen 2) 0) (rest (Nat.div chosen 2)) (a :: rest (Nat.div chosen 2))) (fun _ => []) l chosen

theorem select_sublist (l : List α) (chosen : Nat) : (select l chosen).Sublist l := by
  induction l generalizing chosen with
  | nil => exact .slnil
  | cons a l ih =>
    rw [select, fold_cons, force_eq, pick_eq, pick_eq]
    split
    · exact List.nil_sublist _
    · split
      · exact (ih _).cons a
      · exact (ih _).cons_cons a

end Exactlearn
